name: a woken producer may be overtaken, and then waits again
system: queue
with: {capacity: 1, preload: [first]}
actors:
  patient:
    - put: second
  newcomer:
    - wait: room
    - put: third
  consumer:
    - settle
    - signal: room
    - get
    - settle
    - get
    - get
expect:
  received: {any_order: [first, second, third]}
