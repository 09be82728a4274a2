name: any calls keep the promises of the workflow
system: workflow
include: callers.yaml
runs: 300
