#!/usr/bin/env bash
# usage: tag-image.sh KIND NAME...
# Makes a local image answer to the given names on every node.
source "$(dirname "$0")/common.sh"

kind=$1; shift
shopt -s nullglob
for socket in "$STATE"/nodes/*/containerd.sock; do
  ctr -a "$socket" -n k8s.io images tag --force "local.test/$kind:1" "$@" >/dev/null
done
