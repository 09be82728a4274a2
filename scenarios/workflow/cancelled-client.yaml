name: a client that is cancelled at any point leaves nothing running
system: workflow
runs: 200
cases:
  - {name: off_thread, mode: off_thread}
  - {name: lockstep, mode: lockstep}
with:
  mode: $mode
  graph:
    executors:
      fetch: [{work: 1}, send]
      store: [{work: 1}, output]
    edges:
      - {from: fetch, to: store}
actors:
  client:
    steps:
      - run: page
    finally:
      - expect: {busy: []}
  operator:
    - sleep: {one_of: [0s, 500ms, 1s, 2s]}
    - cancel: client
expect:
  elapsed: {at_most: 2s}
