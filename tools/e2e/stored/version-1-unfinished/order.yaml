name: two producers and a consumer
system: queue
with: {capacity: 1}
actors:
  producer: {count: 2, steps: [repeat: {times: 3, steps: [put: job]}]}
  consumer: [repeat: {times: 6, steps: [get]}]
