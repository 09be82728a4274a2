name: off_thread shows an output while its executor is still at work
system: workflow
runs: 200
with:
  graph:
    executors:
      writer: [{set: draft}, output, {work: 60}, {set: final}, output]
actors:
  client:
    - start: go
    - next: {returns: step 1 started}
    - next: {returns: writer invoked}
    - next: {returns: writer outputs draft}
    - expect: {elapsed: 0s, busy: [writer]}
    - sleep: 2m
    - expect: {busy: []}
    - collect: {returns: {status: idle, outputs: [final]}}
