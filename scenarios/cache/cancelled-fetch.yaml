name: a waiter takes over from a caller who is cancelled
system: cache
with: {single_flight: true, calls_per_minute: 1}
actors:
  impatient:
    - lookup: a
  patient:
    count: 2
    steps:
      - lookup: a
  boss:
    - sleep: {between: [0ms, 300ms]}
    - cancel: impatient
expect:
  actors: {patient.1: done, patient.2: done}
  calls: {between: [1, 2]}
  keys: [a]
