name: a late reading does not make a meter look silent
system: meters
actors:
  field:
    - reading: {meter: m1, litres: 10}
    - reading: {meter: m1, litres: 10, at: "21:15"}
    - sleep: 30m
    - tick
expect:
  lost: []
