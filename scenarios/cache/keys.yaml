name: equal numbers share an entry unless typed
system: cache
with: {typed: $typed}
runs: 10
cases:
  - {name: untyped, typed: false, real: 1@1, entries: 2}
  - {name: typed, typed: true, real: 1.0@2, entries: 4}
actors:
  user:
    - lookup: {key: 1, returns: 1@1}
    - lookup: {key: 1.0, returns: $real}
    - lookup: true
    - lookup: "1"
    - lookup: {key: [1], throws: cannot be a key}
    - lookup: {key: {id: 1}, throws: cannot be a key}
expect:
  lookups: 4
  size: $entries
