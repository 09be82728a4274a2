part: true
tags: explore
faults: {cancel: , stall: }
actors:
  caller:
    count: 3
    steps:
      - explore: {times: 10}
