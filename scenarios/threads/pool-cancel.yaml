name: a cancelled query gives up its connection, and the next opens a new one
system: threads
with: {pool_size: 1}
actors:
  slow:
    - query: {hold: 1h}
  next:
    - sleep: 1s
    - query: {hold: 1s}
  boss:
    - sleep: 2s
    - cancel: slow
expect:
  elapsed: 3s
  opened: 2
