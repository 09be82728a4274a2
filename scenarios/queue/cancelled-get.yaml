name: a consumer that is cancelled as an item arrives leaves it to the other
system: queue
actors:
  impatient:
    - get
    - try_put: spare
  patient:
    - sleep: 1s
    - get
  producer:
    - sleep: 2s
    - put: job
  boss:
    - sleep: 2s
    - cancel: impatient
expect:
  actors: {patient: done}
  size: 0
