name: five callers who miss together make one call
system: cache
with: {single_flight: true}
actors:
  user:
    count: 5
    steps:
      - lookup: {key: a, returns: a@1}
expect:
  calls: 1
  misses: 5
  elapsed: 300ms
