name: a city's meters report for a day
system: meters
runs: 1
max_steps: 1000000000
cases:
  - {name: "5,000", meters: 5000}
  - {name: "50,000", meters: 50000}
actors:
  meter:
    count: $meters
    background: true
    steps:
      - repeat:
          steps:
            - sleep: {between: [10m, 30m]}
            - reading: {meter: $actor, litres: {between: [0, 500]}}
  clock:
    - repeat: {times: 1441, every: 1m, steps: [tick]}
expect:
  elapsed: 24h
  lost: []
