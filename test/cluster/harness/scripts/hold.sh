#!/usr/bin/env bash
# usage: hold.sh [NODE...]
# Takes the machine-wide lock and runs a cluster. Prints "ready PID" with the process whose namespaces hold it.
# The cluster ends when that process gets SIGTERM, or standard input closes, as it does when the caller dies.
source "$(dirname "$0")/common.sh"

[ "$(uname -sm)" = 'Linux x86_64' ] && command -v dpkg-query >/dev/null ||
  die "needs Debian on x86-64. To use another cluster, set KUBE_ADDONS_TEST_KUBECONFIG"
[ "$(id -u)" = 0 ] || die "needs root, to create namespaces. To use another cluster, set KUBE_ADDONS_TEST_KUBECONFIG"
unshare --net --mount --pid --fork true || die "may not create namespaces here. In a container, it must be privileged"

# Every process of the cluster inherits the lock, so it is free only when all of them are gone.
lock=$STATE.lock
exec 9>>"$lock"
if ! flock -n 9; then
  echo "test cluster: waiting for $(cat "$lock")" >&2
  until flock -w 1 9; do
    ! read -rt 0 || exit 0
    ((SECONDS < CLUSTER_LOCK_WAIT)) || die "gave up waiting for $(cat "$lock")"
  done
fi
echo "$CLUSTER_OWNER" >"$lock"

"$SCRIPTS/install.sh" "$K8S" </dev/null 9>&-
[ $# = 0 ] || CLUSTER_SANDBOX_IMAGE=$("$SCRIPTS/pack-image.sh" busybox /bin/busybox)
export CLUSTER_SANDBOX_IMAGE

rm -rf "$STATE"
mkdir -m 700 "$STATE" "$STATE"/{log,pki,nodes}
# The logs stay until the next start.
trap 'rm -rf "$STATE"/{etcd,nodes,pki,kubeconfig,cache,*.json}' EXIT
no_proxy=* NO_PROXY=* unshare --net --mount --pid --fork --kill-child "$SCRIPTS/init.sh" "$@"
