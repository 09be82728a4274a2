name: any calls keep the promises of the queue
system: queue
tags: explore
with: {capacity: 2}
faults: [cancel]
actors:
  caller:
    count: 3
    steps:
      - explore: {times: 10}
