name: with a lateness of 20 minutes, a meter is lost after 80 minutes and a second
system: meters
with: {lateness: 20m}
actors:
  field:
    - reading: {meter: m1, litres: 10}
    - sleep: 80m
    - tick
    - expect: {lost: []}
    - sleep: 1s
    - tick
expect:
  lost: [m1]
