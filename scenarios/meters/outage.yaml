name: meters that fall silent together are announced once, in order
system: meters
actors:
  field:
    - reading: {meter: m2, litres: 10}
    - sleep: {between: [0s, 10m]}
    - reading: {meter: m1, litres: 10}
    - sleep: 2h
    - repeat: {times: 3, every: 1m, steps: [tick]}
expect:
  lost: [m1, m2]
  alerts: [m1 lost, m2 lost]
