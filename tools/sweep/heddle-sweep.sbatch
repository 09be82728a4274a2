#!/usr/bin/env bash
# One sweep as a Slurm array. Its arguments go to `heddle sweep`:
#
#   sbatch --array=1-16 --cpus-per-task=8 heddle-sweep.sbatch scenarios --for 1h
#
# HEDDLE names the program, if it is not `heddle`. The shards share the folder sweep-JOB, and the
# job's number is the seed. Once they have ended: heddle merge sweep-JOB
#SBATCH --job-name=heddle
#SBATCH --output=heddle-%A-%a.log
#SBATCH --open-mode=append
#SBATCH --requeue
set -euo pipefail

# A task that was preempted goes on where it stopped.
exec "${HEDDLE:-heddle}" sweep --shard auto --resume --jobs "${SLURM_CPUS_PER_TASK:-1}" \
  --out "sweep-$SLURM_ARRAY_JOB_ID" "$@"
