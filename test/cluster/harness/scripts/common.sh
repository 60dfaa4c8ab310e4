# shellcheck shell=bash
# Sourced by every script: paths, addresses and small helpers.
set -euo pipefail

SCRIPTS=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
: "${K8S:?}" "${CLUSTER_STATE:?}" "${CLUSTER_TOOLS:?}"
STATE=$CLUSTER_STATE
TOOLS=$CLUSTER_TOOLS
API=10.200.0.1
export KUBECONFIG=$STATE/kubeconfig

die() { echo "test cluster: $*" >&2; exit 1; }

background() { local log=$1; shift; "$@" >>"$STATE/log/$log.log" 2>&1 </dev/null & }

# The limit only catches a hang; a busy machine must stay well inside it.
await() {
  local log=$1 deadline=$((SECONDS + 300)); shift
  until "$@" >/dev/null 2>&1; do
    if ((SECONDS > deadline)); then
      tail -n 20 "$STATE/log/$log.log" >&2
      die "$log did not come up; see $STATE/log"
    fi
    sleep 0.3
  done
}
