name: with the gateway down, a burst pipe is still counted
system: meters
actors:
  field:
    - gateway: {up: no}
    - reading: {meter: m1, litres: 501, returns: ["alarm failed: sms gateway down"]}
    - gateway: {up: yes}
    - reading: {meter: m1, litres: 640, returns: []}
expect:
  sms_text: [m1 used 640 litres]
  usage: {m1: {2026-10-15: 1141}}
