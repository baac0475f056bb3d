#!/bin/sh
# Submits one reference to Slurm as a job array of shards, and a job that merges them afterwards.
#
#   slurm.sh SCENE OUTPUT.exr SHARDS [flags of `shadowref render`]
#
# The nodes must share this folder and have shadowref on their PATH. CPUS is the cores for each shard
# (default 8); sbatch takes the rest from its own variables, such as SBATCH_PARTITION and SBATCH_TIMELIMIT.
#
# A shard that is requeued goes on from its checkpoint. After a failure, submit the same command again.
set -eu
[ $# -ge 3 ] || { echo "usage: $0 SCENE OUTPUT.exr SHARDS [render flags]" >&2; exit 2; }
scene=$1 output=$2 shards=$3
shift 3
parts=$output.shards
mkdir -p "$parts"

# Given /dev/stdin as its script, sbatch passes the words after it on as arguments.
array=$(sbatch --parsable --job-name shadowref --array "1-$shards" --cpus-per-task "${CPUS:-8}" --requeue \
    --output "$parts/%a.log" /dev/stdin "$parts" "$shards" "$scene" "$@" <<'JOB'
#!/bin/sh
parts=$1 shards=$2
shift 2
exec shadowref render "$@" --threads "$SLURM_CPUS_PER_TASK" --resume \
    --shard "$SLURM_ARRAY_TASK_ID/$shards" -o "$parts/$SLURM_ARRAY_TASK_ID-of-$shards.exr"
JOB
)

# It runs even if a shard failed, so that its log names the shard.
sbatch --job-name shadowref-merge --dependency "afterany:${array%%;*}" \
    --output "$parts/merge.log" /dev/stdin "$parts" "$shards" "$output" <<'JOB'
#!/bin/sh
exec shadowref merge "$1"/*-of-"$2".exr -o "$3"
JOB
