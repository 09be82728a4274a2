name: two jobs leave in order
system: queue
actors:
  producer:
    - put: job-1
    - put: job-2
  consumer:
    - get
    - get
expect:
  received: [job-1, job-2]
