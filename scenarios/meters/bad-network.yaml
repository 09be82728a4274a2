name: readings that come late or twice count once, on the day they were taken
system: meters
start: 2026-10-15T23:30:00Z
with: {lateness: 20m}
faults:
  delay: {up_to: 20m}
  duplicate:
  restart: {chance: 5%, up_to: 1m}
actors:
  meter:
    count: 2
    steps:
      - reading: {meter: $actor, litres: 100}
      - at: 23:50
      - reading: {meter: $actor, litres: 50}
      - at: 00:10
      - reading: {meter: $actor, litres: 70}
expect:
  usage:
    meter.1: {exactly: {2026-10-15: 150, 2026-10-16: 70}}
    meter.2: {exactly: {2026-10-15: 150, 2026-10-16: 70}}
