name: lockstep moves only when the consumer has taken everything, in one order
system: workflow
runs: 200
with:
  mode: lockstep
  graph:
    executors:
      split: [send]
      slow: [{work: 5}, {set: tortoise}, output]
      fast: [{work: 1}, {set: hare}, output]
    edges:
      - {from: split, to: [slow, fast]}
actors:
  client:
    - start: go
    - sleep: 1m
    - expect: {handled: {split: 0}}
    - next: {returns: step 1 started}
    - next: {returns: split invoked}
    - next: {returns: split completed}
    - next: {returns: step 1 completed}
    - sleep: 1m
    - expect: {handled: {split: 1, slow: 0, fast: 0}}
    - next: {returns: step 2 started}
    - expect: {elapsed: 2m5s, handled: {slow: 1, fast: 1}}
    - collect: {returns: {status: idle, outputs: [tortoise, hare]}}
