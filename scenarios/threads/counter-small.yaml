name: three threads count to six
system: threads
cases:
  - {name: locked, kind: locked}
  - {name: atomic, kind: atomic}
with: {counter: $kind}
actors:
  thread:
    count: 3
    steps:
      - increment
      - increment
expect:
  count: 6
