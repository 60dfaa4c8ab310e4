#!/usr/bin/env bash
# usage: load-image.sh KIND PROGRAM NAME...
# Imports an image to each node that lacks it, and makes it answer to the names.
source "$(dirname "$0")/common.sh"

kind=$1 program=$2; shift 2
exec 8>"$STATE/nodes/$kind.lock"
flock 8
archive=$("$SCRIPTS/pack-image.sh" "$kind" "$program")

shopt -s nullglob
for socket in "$STATE"/nodes/*/containerd.sock; do
  images=(ctr -a "$socket" -n k8s.io images)
  imported=${socket%/*}/$kind.archive
  if [ "$(cat "$imported" 2>/dev/null)" != "$archive" ]; then
    "${images[@]}" import "$archive"
    echo "$archive" >"$imported"
  fi
  "${images[@]}" tag --force "packed.test/$kind:1" "$@"
done >/dev/null
