name: two writers of one key in a superstep fail the run
system: workflow
runs: 200
with:
  graph:
    executors:
      split: [send]
      left: [{write: total}]
      right: [{write: total}]
    edges:
      - {from: split, to: [left, right]}
actors:
  client:
    - run: 1
expect:
  status: failed
  errors: [left and right both wrote total in one superstep]
