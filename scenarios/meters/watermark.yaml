name: a 23:40 tick waits for the 23:30 reading that is still on its way
system: meters
with: {lateness: 20m}
faults:
  delay: {chance: 50%, up_to: 20m}
actors:
  meter:
    - at: 22:30
    - reading: {meter: m1, litres: 10}
    - at: 23:30
    - reading: {meter: m1, litres: 10}
  clock:
    - at: 23:40
    - tick
expect:
  alerts: []
