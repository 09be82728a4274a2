name: a night with a silent meter, from the readings to the ticket and the shutdown
system: pipeline
runs: 300
with: {capacity: 2, consumers: 2, tick_every: 10m}
actors:
  meter:
    count: 2
    steps:
      - repeat:
          times: 3
          steps:
            - reading: {meter: $actor, litres: 10}
            - sleep: {between: [25m, 30m]}
  silent:
    - reading: {meter: m9, litres: 7}
  operator:
    - always: {for: 1h, expect: {lost: [], tickets: []}}
    - eventually: {within: 10m, expect: {lost: [m9]}}
    - at: "23:15"
    - reading: {meter: m1, litres: 1}
    - sleep: 1s
    - shutdown
expect:
  acked: 8
  lost: [m9]
  tickets: [[paged m9 lost, logged m9 lost]]
  usage: {meter.1: {2026-10-15: 30}, meter.2: {2026-10-15: 30}, m9: {2026-10-15: 7}}
