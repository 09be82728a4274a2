name: any calls keep the promises of the pipeline
system: pipeline
include: callers.yaml
runs: 300
