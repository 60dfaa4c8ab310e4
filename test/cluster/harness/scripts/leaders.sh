#!/usr/bin/env bash
# usage: leaders.sh start|stop, inside the cluster's namespaces. The scheduler and the controller manager.
source "$(dirname "$0")/common.sh"

pki=$STATE/pki pid_file=$STATE/leaders.pid

start() {
  [ ! -f "$pid_file" ] || return 0
  local controllers='*'
  # Hand-made Nodes have no kubelet to report for them, and must not be marked unreachable.
  [ -n "$CLUSTER_SERVICE_ROUTER" ] || controllers='*,-nodelifecycle'
  local client=(--kubeconfig="$KUBECONFIG" --leader-elect=false --secure-port=0 --kube-api-qps=500 --kube-api-burst=500)
  background scheduler kube-scheduler "${client[@]}"
  echo $! >"$pid_file"
  background controllers kube-controller-manager "${client[@]}" --controllers="$controllers" \
    --root-ca-file="$pki/cert.pem" --service-account-private-key-file="$pki/key.pem"
  echo $! >>"$pid_file"
}

stop() {
  [ -f "$pid_file" ] || return 0
  xargs kill -KILL <"$pid_file"
  rm "$pid_file"
}

"$1"
