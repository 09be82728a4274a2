name: three keys, twice over
system: cache
with: {size: $size}
runs: 10
cases:
  - {name: size 0 keeps nothing, size: 0, hits: 0, held: 0}
  - {name: size 2 loses each key before its turn, size: 2, hits: 0, held: 2}
  - {name: unbounded keeps all, size: unbounded, hits: 3, held: 3}
actors:
  user:
    - repeat: &scan
        times: 3
        steps:
          - lookup: $i
    - repeat: *scan
expect:
  lookups: 6
  hits: $hits
  size: $held
