name: messages and writes reach a sibling only after the barrier
system: workflow
runs: 200
with:
  graph:
    executors:
      open: [{write: price}, send]
      writer: [{add: 5}, {write: price}, {read: price}, {append: " for the writer"}, output, send]
      reader: [{work: 1}, {read: price}, {append: " for the reader"}, output]
    edges:
      - {from: open, to: [writer, reader]}
      - {from: writer, to: reader}
actors:
  client:
    - run: 10
expect:
  outputs: [15 for the writer, 10 for the reader, 15 for the reader]
  elapsed: 2s
