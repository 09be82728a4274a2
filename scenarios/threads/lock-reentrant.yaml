name: the holder of a re-entrant lock takes it again, and keeps it until the last unlock
system: threads
actors:
  thread:
    count: 3
    steps:
      - lock
      - lock
      - unlock
      - sleep: 1s
      - unlock
      - unlock: {throws: not held}
expect:
  locked: false
  elapsed: 3s
