name: callers beyond the service's limit wait for the next minute
system: cache
with: {calls_per_minute: 2}
actors:
  user:
    count: 3
    steps:
      - lookup: $actor
expect:
  calls: 3
  elapsed: 60600ms
