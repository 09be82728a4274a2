name: nothing is lost or reordered when any call may be cancelled or held up
system: queue
with: {capacity: 1}
faults:
  cancel: {chance: 10%}
  stall: {up_to: 2s}
actors:
  producer:
    count: 2
    steps:
      - repeat:
          times: 2
          steps:
            - put: {value: $actor-$i, timeout: 1s, may_throw: timed out}
  consumer:
    count: 2
    background: true
    steps:
      - repeat:
          steps:
            - get
            - ack
