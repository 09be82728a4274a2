name: a query that fails gives back exactly one permit
system: threads
with: {pool_size: 1}
actors:
  unlucky:
    - query: {hold: 1s, error: connection reset, throws: connection reset}
  thread:
    count: 2
    steps:
      - query: {hold: 1s}
expect:
  elapsed: 3s
  most_in_use: 1
