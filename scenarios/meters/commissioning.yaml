name: a watcher that leaves during a dispatch costs the next subscriber nothing
system: meters
with: {subscribers: [alarm, watch]}
actors:
  installer:
    - commission: m9
    - subscribe: usage
    - reading: {meter: m9, litres: 5}
    - sleep: 20m
    - reading: {meter: m9, litres: 7}
expect:
  commissioned: {m9: 2026-10-15T22:00:00Z}
  usage: {m9: {2026-10-15: 12}}
