name: two callers who miss together both compute, and the second fill changes nothing
system: cache
with: {size: 2}
runs: 200
actors:
  first:
    - lookup: {key: a, returns: a@1}
  other:
    - sleep: 100ms
    - lookup: b
  second:
    - sleep: 200ms
    - lookup: {key: a, returns: a@3}
    - expect: {keys: [a, b]}
    - lookup: {key: a, returns: a@1}
expect:
  calls: 3
  size: 2
