name: concurrent runs overlap, and each has its own counter and state
system: workflow
runs: 200
with:
  mode: concurrent
  graph:
    executors:
      intake: [{write: customer}, {work: 1}, send]
      ticket: [count, output, {read: customer}, output]
    edges:
      - {from: intake, to: ticket}
    per_run: [ticket]
actors:
  client:
    count: 2
    steps:
      - run: {input: $actor, returns: {status: idle, outputs: [1, $actor]}}
expect:
  elapsed: 1s
