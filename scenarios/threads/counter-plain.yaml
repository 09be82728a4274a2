name: a plain counter loses updates among 5 threads of 10,000
system: threads
tags: [large]
runs: 4
with: {counter: plain}
actors:
  thread:
    count: 5
    steps:
      - increment: {times: 10000}
expect_failure: no_lost_update
