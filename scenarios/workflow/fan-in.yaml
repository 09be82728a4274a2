name: a fan-in releases all that it holds at the barrier, in every mode
system: workflow
runs: 50
with:
  graph:
    executors:
      split: [send]
      chatty: [{set: first}, send, {work: 1}, {set: second}, send]
      terse: [{work: 1}, {set: only}, send]
      merge: [output]
    edges:
      - {from: split, to: [chatty, terse]}
      - {from: [chatty, terse], to: merge}
actors:
  client:
    - compare_modes: {input: go, returns: {status: idle, outputs: [[first, second, only]]}}
