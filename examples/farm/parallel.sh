#!/bin/sh
# Renders one reference in shards with GNU Parallel, and merges them.
#
#   parallel.sh SCENE OUTPUT.exr SHARDS [flags of `shadowref render`]
#
# Shards run one at a time on each machine, since one already uses every core. To use machines that
# share this folder and have shadowref on their PATH:
#
#   PARALLEL="--sshlogin node1,node2 --workdir $PWD" parallel.sh …
#
# After a failure, run the same command again: finished shards are kept, and the others resume.
set -eu
[ $# -ge 3 ] || { echo "usage: $0 SCENE OUTPUT.exr SHARDS [render flags]" >&2; exit 2; }
scene=$1 output=$2 shards=$3
shift 3
parts=$output.shards

seq "$shards" | parallel --jobs 1 --quote \
    shadowref render "$scene" "$@" --resume --shard "{}/$shards" -o "$parts/{}-of-$shards.exr"
shadowref merge "$parts"/*-of-"$shards".exr -o "$output"
