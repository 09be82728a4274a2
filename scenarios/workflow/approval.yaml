name: a run waits a month for its response, without polling
system: workflow
runs: 200
# Polling, even once an hour, would use these up.
max_steps: 500
cases:
  - {name: off_thread, mode: off_thread}
  - {name: lockstep, mode: lockstep}
with:
  mode: $mode
  graph:
    executors:
      review: [ask, send]
      pay: [output]
    edges:
      - {from: review, to: pay, when: {is: approved}}
actors:
  client:
    - start: invoice 7
    - collect: {returns: {status: pending_requests, outputs: []}}
    - signal: asked
    - collect: {returns: {status: idle, outputs: [approved]}}
  manager:
    - wait: asked
    - expect: {requests: [review-1], events: {contains: review-1 asks invoice 7}}
    - sleep: 720h
    - respond: {request: review-2, answer: approved, throws: unknown request}
    - respond: {request: review-1, answer: approved}
    - respond: {request: review-1, answer: refused, throws: already answered}
expect:
  requests: []
  elapsed: 720h
