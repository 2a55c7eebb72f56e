#!/bin/sh
# Stands in for sbatch, squeue and scontrol, by the name of its link. Its queue is the file `queue` in $MOCK, with a line
# "NAME TASK STATE" for each task. It hides jobs where Slurm would.
set -eu
queue=$MOCK/queue
cluster=${SLURM_CLUSTERS:-}
[ "${0##*/}" != sbatch ] || cluster=${SBATCH_CLUSTERS:-$cluster}
for argument in "$@"; do
  case $argument in
  --clusters=*) cluster=${argument#*=} ;;
  --job-name=*) name=${argument#*=} ;;
  --array=*) last=${argument#*-array=0-} ;;
  esac
done
queue=$queue$cluster
touch "$queue"

case ${0##*/} in
scontrol) echo "MaxArraySize = 1001" ;;
squeue)
  [ -z "$cluster" ] || echo "CLUSTER: $cluster"
  [ -n "${SQUEUE_PARTITION:-}${SQUEUE_USERS:-}" ] || cat "$queue"
  ;;
sbatch)
  if [ $(($(grep -c PENDING "$queue" || true) + last + 1)) -gt "${MAX_SUBMIT:-1000}" ]; then
    echo "sbatch: error: AssocMaxSubmitJobLimit" >&2
    exit 1
  fi
  for task in $(seq 0 "$last"); do echo "$name $task PENDING"; done >>"$queue"
  echo 17
  ;;
esac
