#!/usr/bin/env bash
# Process 1 of the cluster's namespaces: when it ends, the kernel ends everything in the cluster.
source "$(dirname "$0")/common.sh"

# Until it is mounted anew, /proc shows this process under the id that the machine knows it by.
read -r outer_pid _ </proc/self/stat
mount -t proc proc /proc

trap 'exit 1' USR1
trap 'exit 0' TERM
{ if "$SCRIPTS/boot.sh" "$@" >/dev/null; then echo "ready $outer_pid"; else kill -USR1 1; fi; } </dev/null &
cat <&0 >/dev/null &
wait $!
