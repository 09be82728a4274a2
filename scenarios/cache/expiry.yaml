name: an entry expires at its ttl, and the sweeper drops those that nobody asks for
system: cache
with: {ttl: 10s}
runs: 100
actors:
  user:
    - lookup: {key: a, returns: a@1}
    - sleep: 9999ms
    - lookup: {key: a, returns: a@1}
    - sleep: 1ms
    - lookup: {key: a, returns: a@2}
    - at: +55s
    - lookup: b
    - expect: {keys: [a, b]}
    - at: +61s
    - expect: {keys: [b]}
    - at: +121s
expect:
  size: 0
