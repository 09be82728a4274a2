name: readers see the old limits or the new, never a mixture
system: threads
actors:
  writer:
    - publish: {table: {low: 1, high: 10}}
    - signal: ready
    - publish: {table: {low: 20, high: 30}}
  reader:
    count: 3
    steps:
      - wait: ready
      - read: {returns: {one_of: [{low: 1, high: 10}, {low: 20, high: 30}]}}
expect:
  snapshot: {low: 20, high: 30}
