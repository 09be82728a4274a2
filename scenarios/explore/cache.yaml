name: any calls keep the promises of the cache
system: cache
include: callers.yaml
cases:
  - {name: plain, single_flight: no}
  - {name: single flight, single_flight: yes}
with: {size: 2, typed: yes, ttl: 1m, calls_per_minute: 3, single_flight: $single_flight}
