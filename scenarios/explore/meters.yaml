name: any calls keep the promises of the meters
system: meters
include: callers.yaml
cases:
  - {name: no lateness, lateness: 0s}
  - {name: five minutes of lateness, lateness: 5m}
with: {lateness: $lateness}
faults: {delay: , duplicate: , restart: }
