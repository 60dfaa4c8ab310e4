#!/usr/bin/env bash
# usage: boot.sh [NODE...]
# Builds the network, starts the control plane and the nodes, and returns when all are ready.
source "$(dirname "$0")/common.sh"

nodes=("$@")
host_number() { echo $((11 + $1)); }

connect_node() {
  local name=${nodes[$1]} n other
  n=$(host_number "$1")
  ip netns add "$name"
  ip link add "node$n" up type veth peer name eth0 netns "$name"
  busybox brctl addif br0 "node$n"
  ip -n "$name" link set lo up
  ip -n "$name" addr add "10.200.0.$n/24" dev eth0
  ip -n "$name" link set eth0 up
  ip -n "$name" route add default via $API
  ip route add "10.244.$n.0/24" via "10.200.0.$n"
  for other in "${!nodes[@]}"; do
    other=$(host_number "$other")
    [ "$other" = "$n" ] || ip -n "$name" route add "10.244.$other.0/24" via "10.200.0.$other"
  done
  [ "$name" != "$CLUSTER_SERVICE_ROUTER" ] || ip route add 10.96.0.0/12 via "10.200.0.$n"
}

await_node() {
  local name=${nodes[$1]}
  await "$name" test -e "$STATE/nodes/$name/started"
  await "$name-proxy" curl -fsm 5 "http://10.200.0.$(host_number "$1"):10256/healthz"
  await "$name-kubelet" is_ready_and_untainted "$name"
  [[ $name == cp* ]] || return 0
  kubectl label node "$name" node-role.kubernetes.io/control-plane= node.kubernetes.io/exclude-from-external-load-balancers=
  kubectl taint node "$name" node-role.kubernetes.io/control-plane:NoSchedule
}

is_ready_and_untainted() {
  api_get "/api/v1/nodes/$1" | jq -e '.spec.taints == null and any(.status.conditions[]; .type == "Ready" and .status == "True")'
}

mount -t tmpfs tmpfs /run
# No process here may create or join a control group of the machine.
for path in $(findmnt -rno TARGET -t cgroup,cgroup2); do mount -o remount,bind,ro "$path"; done

ip link set lo up
# Without a fixed hardware address a bridge changes it as nodes join, and their ARP entries go stale.
ip link add br0 address 02:00:0a:c8:00:01 up type bridge
ip addr add $API/24 dev br0

for index in "${!nodes[@]}"; do
  name=${nodes[index]}
  connect_node "$index"
  background "$name" nsenter --net="/run/netns/$name" unshare --mount --uts "$SCRIPTS/node.sh" "$name" "$(host_number "$index")"
done
"$SCRIPTS/control-plane.sh"
for index in "${!nodes[@]}"; do await_node "$index"; done
