name: any calls keep the promises of the meters
system: meters
tags: explore
cases:
  - {name: no lateness, lateness: 0s}
  - {name: five minutes of lateness, lateness: 5m}
with: {lateness: $lateness}
faults: [delay, duplicate, restart]
actors:
  caller:
    count: 3
    steps:
      - explore: {times: 10}
