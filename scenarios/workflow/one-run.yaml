name: other modes refuse a second run until the first is closed
system: workflow
runs: 100
cases:
  - {name: off_thread, mode: off_thread}
  - {name: lockstep, mode: lockstep}
with:
  mode: $mode
  graph:
    executors:
      ticket: [count, output]
actors:
  client:
    - start: {input: go, run: first}
    - collect: {run: first, returns: {status: idle, outputs: [1]}}
    - start: {input: go, run: second, throws: already open}
    - close: first
    - start: {input: go, run: second}
    - collect: {run: second, returns: {status: idle, outputs: [2]}}
