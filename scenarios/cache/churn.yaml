name: a reader gets its own key's answer while others evict it
system: cache
with: {size: 1}
actors:
  reader:
    - lookup: a
    - signal: cached
    - sleep: 300ms
    - lookup: {key: a, returns: {contains: a@}}
  rival:
    count: 3
    steps:
      - wait: cached
      - lookup: $actor
expect:
  size: 1
  lookups: 5
