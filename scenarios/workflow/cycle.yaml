name: a cycle may use max_supersteps, and no more
system: workflow
runs: 100
cases:
  - {name: just enough, target: 4, status: idle, errors: []}
  - {name: one too many, target: 5, status: failed, errors: [messages remain after 4 supersteps]}
with:
  max_supersteps: 4
  graph:
    executors:
      climb: [{add: 1}, output, send]
    edges:
      - {from: climb, to: climb, when: {below: $target}}
actors:
  client:
    - run: 0
expect:
  outputs: [1, 2, 3, 4]
  status: $status
  errors: $errors
