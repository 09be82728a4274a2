name: a hit saves a key from eviction
system: cache
with: {size: 2}
runs: 10
actors:
  user:
    - lookup: {key: a, returns: a@1}
    - lookup: {key: b, returns: b@2}
    - lookup: {key: a, returns: a@1}
    - lookup: {key: c, returns: c@3}
    - expect: {keys: [a, c]}
    - lookup: {key: b, returns: b@4}
expect:
  keys: [c, b]
  hits: 1
  misses: 4
  elapsed: 1200ms
