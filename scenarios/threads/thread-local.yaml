name: three threads each count to five on their own
system: threads
actors:
  thread:
    count: 3
    steps:
      - repeat:
          times: 5
          steps:
            - increment_local: {returns: $i}
expect:
  local_counts: [5, 5, 5]
