name: a condition picks the edge, and new input resumes an idle run
system: workflow
runs: 200
with:
  graph:
    executors:
      triage: [send]
      alarm: [{append: " is too much"}, output]
      log: [{append: " is fine"}, output]
    edges:
      - {from: triage, to: alarm, when: {above: 500}}
      - {from: triage, to: log, when: {below: 501}}
actors:
  client:
    - start: 500
    - collect: {returns: {status: idle, outputs: [500 is fine]}}
    - send: 501
    - collect: {returns: {status: idle, outputs: [501 is too much]}}
    - close
    - send: {input: 502, throws: closed}
expect:
  handled: {triage: 2, alarm: 1, log: 1}
