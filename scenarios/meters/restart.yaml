name: a restart forgets nothing that was acknowledged, and repeats no alert
system: meters
actors:
  field:
    - reading: {meter: m1, litres: 600}
    - sleep: 2h
    - tick
    - reading: {meter: m2, litres: 40}
    - restart
    - tick
expect:
  usage: {m1: {2026-10-15: 600}, m2: {2026-10-16: 40}}
  alerts: [m1 lost]
  sms: [m1]
