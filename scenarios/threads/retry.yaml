name: a payment is charged once, whether its retry overlaps it or comes later
system: threads
actors:
  client:
    - pay: {key: order-1, amount: 30, returns: 1}
    - sleep: 5s
    - pay: {key: order-1, amount: 30, returns: 1}
    - pay: {key: order-2, amount: 12, returns: 2}
  proxy:
    - pay: {key: order-1, amount: 30, returns: 1}
expect:
  paid: 42
