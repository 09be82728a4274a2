name: when an executor throws, its sibling finishes and the run fails
system: workflow
runs: 100
cases:
  - {name: off_thread, mode: off_thread}
  - {name: lockstep, mode: lockstep}
  - {name: concurrent, mode: concurrent}
with:
  mode: $mode
  graph:
    executors:
      split: [send]
      broken: [{fail: disk full}]
      sibling: [{work: 5}, output, send]
      later: [output]
    edges:
      - {from: split, to: [broken, sibling]}
      - {from: sibling, to: later}
actors:
  client:
    - start: job
    - collect: {returns: {status: failed, outputs: [job]}}
    - send: {input: another, throws: ended as failed}
    - next: {throws: no more events}
expect:
  errors: ["broken failed: disk full"]
  handled: {later: 0}
