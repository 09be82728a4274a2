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
    - eventually: {within: 6s, expect: {keys: [b]}}
    - eventually: {within: 1m, expect: {size: 0}}
