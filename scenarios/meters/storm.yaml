name: every property holds with every fault at once
system: meters
runs: 300
with: {silence: 20m, lateness: 5m}
faults:
  delay: {up_to: 10m}
  duplicate:
  drop:
  restart: {chance: 2%, up_to: 2m}
  clock_skew: {up_to: 3m}
  stall: {up_to: 1m}
  cancel: {chance: 1%}
actors:
  meter:
    count: 2
    steps:
      - repeat:
          times: 6
          steps:
            - reading: {meter: $actor, litres: {between: [0, 600]}}
            - sleep: {between: [10m, 30m]}
  clock:
    - repeat: {times: 16, every: 10m, steps: [tick]}
