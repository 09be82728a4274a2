name: 48 hours of lookups hit as often as in Python
description: Each range is half a point either side of the hit rate of functools.lru_cache.
system: cache
tags: [large]
with: {size: 128}
runs: 1
max_steps: 10000000
cases:
  - {name: 100 cold keys, cold: 100, low: 95.1, high: 96.1}
  - {name: 200 cold keys, cold: 200, low: 87.2, high: 88.2}
  - {name: 1000 cold keys, cold: 1000, low: 80.9, high: 81.9}
actors:
  users:
    - load: {per_hour: 10000, lasting: 48h, hot_keys: 50, cold_keys: $cold, hot_percent: 80}
expect:
  lookups: 480000
  hit_percent: {between: [$low, $high]}
  elapsed: 48h
