name: a value outlives a partition and a power loss
system: replicas
actors:
  client:
    - partition: b
    - put: {key: x, value: 7, via: a}
    - heal
    - crash: a
    - sleep: 1m
    - restart: a
    - settle
    - get: {key: x, via: a, returns: 7}
