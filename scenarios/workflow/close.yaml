name: closing a run stops its executors, and its consumer hears of it
system: workflow
runs: 100
cases:
  - {name: off_thread, mode: off_thread}
  - {name: lockstep, mode: lockstep}
with:
  mode: $mode
  graph:
    executors:
      export: [output, {work: 3600}, send]
      upload: [output]
    edges:
      - {from: export, to: upload}
actors:
  client:
    - start: report
    - signal: started
    - collect: {returns: {status: cancelled, outputs: [report]}}
  operator:
    - wait: started
    - sleep: 1m
    - close
    - expect: {busy: [], elapsed: 1m}
    - sleep: 2h
expect:
  handled: {upload: 0}
