name: a locked counter reaches 50,000
system: threads
tags: [large]
runs: 4
with: {counter: locked}
actors:
  thread:
    count: 5
    steps:
      - increment: {times: 10000}
expect:
  count: 50000
