name: a half-filled fan-in is not pending work, and keeps what it has
system: workflow
runs: 200
with:
  graph:
    executors:
      desk: [send]
      order: [send]
      payment: [send]
      ship: [output]
    edges:
      - {from: desk, to: order, when: {is_not: paid}}
      - {from: desk, to: payment, when: {is: paid}}
      - {from: [order, payment], to: ship}
actors:
  client:
    - start: a kettle
    - collect: {returns: {status: idle, outputs: []}}
    - send: paid
    - collect: {returns: {status: idle, outputs: [[a kettle, paid]]}}
