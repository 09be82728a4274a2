name: the holder of a plain lock deadlocks when it takes it again
system: threads
with: {lock: plain}
actors:
  thread:
    - lock
    - lock
expect_failure: deadlock
