name: any calls keep the promises of the shared objects
system: threads
include: callers.yaml
runs: 300
