name: a message moves one edge in each superstep
system: workflow
runs: 200
cases:
  - {name: off_thread, mode: off_thread}
  - {name: lockstep, mode: lockstep}
  - {name: concurrent, mode: concurrent}
with:
  mode: $mode
  graph:
    executors:
      greet: [{append: ", world"}, send]
      report: [output]
    edges:
      - {from: greet, to: report}
actors:
  client:
    - run: {input: hello, returns: {status: idle, outputs: ["hello, world"]}}
expect:
  events:
    - step 1 started
    - greet invoked
    - greet completed
    - step 1 completed
    - step 2 started
    - report invoked
    - report outputs hello, world
    - report completed
    - step 2 completed
    - halted idle
