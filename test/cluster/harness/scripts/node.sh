#!/usr/bin/env bash
# usage: node.sh NAME HOST_NUMBER, inside the node's own network, mount and host name namespaces
# Starts containerd, the kubelet and kube-proxy.
source "$(dirname "$0")/common.sh"

name=$1 n=$2 dir=$STATE/nodes/$1
oom_score=$(cat /proc/self/oom_score_adj)
mkdir -p "$dir/cni" /var/lib/kubelet /var/lib/cni
hostname "$name"
echo 1 >/proc/sys/net/ipv4/ip_forward
mount --make-rshared /
for path in /run /var/log /var/lib/kubelet /var/lib/cni; do mount -t tmpfs tmpfs $path; done

# The kubelet insists on setting these machine-wide values; give it private copies.
for key in vm/overcommit_memory vm/panic_on_oom kernel/panic kernel/panic_on_oops kernel/keys/root_maxkeys kernel/keys/root_maxbytes; do
  [ -e /proc/sys/$key ] || continue
  cat /proc/sys/$key >"$dir/${key//\//.}"
  mount --bind "$dir/${key//\//.}" /proc/sys/$key
done

echo "nameserver $API" >"$dir/resolv.conf"
cat >"$dir/cni/10-pods.conflist" <<JSON
{"cniVersion":"1.0.0","name":"pods","plugins":[
  {"type":"bridge","bridge":"cni0","isGateway":true,"hairpinMode":true,
   "ipam":{"type":"host-local","dataDir":"$dir/ipam","subnet":"10.244.$n.0/24","routes":[{"dst":"0.0.0.0/0"}]}},
  {"type":"portmap","capabilities":{"portMappings":true}}]}
JSON
# Rootless mode lets runc go on without control groups.
printf '#!/bin/sh\nexec /usr/sbin/runc --rootless=true "$@"\n' >"$dir/runc"
chmod +x "$dir/runc"
cat >"$dir/containerd.toml" <<TOML
version = 2
root = "$dir/containerd"
grpc.address = "$dir/containerd.sock"
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "packed.test/busybox:1"
  disable_cgroup = true
  disable_apparmor = true
  restrict_oom_score_adj = true
  cni = { bin_dir = "$TOOLS/addons/lib/cni", conf_dir = "$dir/cni" }
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
  runtime_type = "io.containerd.runc.v2"
  options = { BinaryName = "$dir/runc" }
TOML
cat >"$dir/kubelet.yaml" <<YAML
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: { anonymous: { enabled: true }, webhook: { enabled: false } }
authorization: { mode: AlwaysAllow }
cgroupsPerQOS: false
enforceNodeAllocatable: []
localStorageCapacityIsolation: false
failSwapOn: false
oomScoreAdj: $oom_score
evictionHard: { memory.available: 1Mi }
imageGCHighThresholdPercent: 100
clusterDNS: [10.96.0.10]
clusterDomain: cluster.local
resolvConf: $dir/resolv.conf
volumePluginDir: $dir/volume-plugins
syncFrequency: 5s
featureGates: { KubeletInUserNamespace: true }
YAML

background "$name-containerd" containerd --config "$dir/containerd.toml"
await "$name-containerd" ctr -a "$dir/containerd.sock" version
ctr -a "$dir/containerd.sock" -n k8s.io images import "$CLUSTER_SANDBOX_IMAGE"

await apiserver test -e "$STATE/api-server-started"
background "$name-kubelet" supervise kubelet --config="$dir/kubelet.yaml" --kubeconfig="$KUBECONFIG" \
  --container-runtime-endpoint="unix://$dir/containerd.sock" --node-ip="10.200.0.$n"
# kube-proxy backs off for seconds when its Node is not there yet.
await "$name-kubelet" api_get "/api/v1/nodes/$name"
background "$name-proxy" supervise kube-proxy --kubeconfig="$KUBECONFIG" --cluster-cidr=10.244.0.0/16 --oom-score-adj="$oom_score" \
  --conntrack-max-per-core=0 --conntrack-tcp-timeout-established=0 --conntrack-tcp-timeout-close-wait=0
touch "$dir/started"
wait
