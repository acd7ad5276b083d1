#!/usr/bin/env bash
# Runs a case to its end, in as many jobs as that takes.
# Usage: sbatch requeue.sbatch PROGRAM CASE.yaml FOLDER
#SBATCH --ntasks=64 --time=60 --signal=USR1@300 --requeue --open-mode=append
set -euo pipefail

start=()
if [[ -e $3/checkpoint.h5 ]]; then
  start=(--restart)
elif [[ ${SLURM_RESTART_COUNT:-0} -gt 0 ]]; then # a node failed before the first checkpoint
  start=(--overwrite)
fi
# Without the option, the other ranks would wait until the time limit for one that was killed.
srun --kill-on-bad-exit "$1" "$2" --output "$3" "${start[@]}" --set checkpoint.every_minutes=15
if grep -q '"finished": true' "$3/summary.json"; then exit; fi
if grep -q '"steps": 0,' "$3/summary.json"; then
  echo "not requeued: the set-up or a steady solve needs more time than one job has" >&2
  exit 1
fi
scontrol requeue "$SLURM_JOB_ID"
