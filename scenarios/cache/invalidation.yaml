name: a fill that began before an invalidation does not land after it
system: cache
with: {single_flight: $single_flight}
runs: 500
cases:
  - {name: plain, single_flight: false}
  - {name: single flight, single_flight: true}
actors:
  reader:
    - lookup: {key: price, returns: price@1}
  writer:
    - sleep: {between: [1ms, 300ms]}
    - invalidate: price
    - lookup: {key: price, returns: price@2}
    - lookup: {key: price, returns: price@2}
expect:
  calls: 2
