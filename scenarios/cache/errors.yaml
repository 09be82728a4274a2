name: an error is a miss, is not cached and evicts nothing
system: cache
with: {size: 1}
runs: 10
actors:
  user:
    - lookup: a
    - outage
    - lookup: {key: b, throws: service is down}
    - lookup: {key: a, returns: a@1}
    - expect: {keys: [a], hits: 1, misses: 2}
    - restore
    - lookup: {key: b, returns: b@3}
expect:
  keys: [b]
