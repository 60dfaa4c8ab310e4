#!/usr/bin/env bash
# usage: from-address.sh IP COMMAND..., inside the cluster's namespaces
# Runs one of this machine's programs in the network of the pod or node that has the address.
source "$(dirname "$0")/common.sh"

address=$1; shift
for process in /proc/[0-9]*; do
  if grep -sA1 -e "-- ${address//./\\.}\$" "$process/net/fib_trie" | grep 'host LOCAL' >/dev/null; then
    exec nsenter --net="$process/ns/net" "$@"
  fi
done
die "no pod or node has the address $address"
