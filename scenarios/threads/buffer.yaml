name: ten items pass in order through a buffer of five
system: threads
with: {buffer_size: 5}
actors:
  producer:
    - repeat:
        times: 10
        steps:
          - produce: item-$i
          - sleep: {between: [0ms, 500ms]}
  consumer:
    - repeat:
        times: 10
        steps:
          - consume: {returns: item-$i}
          - sleep: {between: [0ms, 800ms]}
expect:
  buffered: []
