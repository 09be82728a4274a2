name: two producers and two consumers share one slot
system: threads
with: {buffer_size: 1}
actors:
  producer:
    count: 2
    steps:
      - produce: $actor-a
      - produce: $actor-b
  consumer:
    count: 2
    steps:
      - consume
      - consume
expect:
  consumed: {any_order: [producer.1-a, producer.1-b, producer.2-a, producer.2-b]}
