name: five threads share three connections for 2 s each, and are done at 4 s
system: threads
with: {pool_size: 3}
actors:
  thread:
    count: 5
    steps:
      - query: {hold: 2s}
always: {in_use: {at_most: 3}}
expect:
  elapsed: 4s
  most_in_use: 3
  opened: 3
  in_use: 0
