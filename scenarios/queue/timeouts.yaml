name: a call that times out changes nothing
system: queue
with: {capacity: 1}
actors:
  clerk:
    - get: {timeout: 5s, throws: timed out}
    - try_get: {throws: empty}
    - put: only
    - put: {value: extra, timeout: 0, throws: timed out}
    - try_put: {value: extra, throws: full}
    - get: {timeout: 0, returns: only}
expect:
  timeouts: 2
  sizes: [1, 0]
  elapsed: 5s
