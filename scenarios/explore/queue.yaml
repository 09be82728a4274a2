name: any calls keep the promises of the queue
system: queue
include: callers.yaml
with: {capacity: 2}
