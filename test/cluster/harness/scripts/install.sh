#!/usr/bin/env bash
# Installs what is missing, from Debian and conda-forge.
source "$(dirname "$0")/common.sh"

mkdir -p "$TOOLS"
exec 8>"$TOOLS/install.lock"
flock 8

debs=(containerd runc etcd-server busybox-static bind9-dnsutils iptables iproute2 conntrack libcap2-bin jq curl openssl pebble)
if [ "$(dpkg-query -Wf '${db:Status-Status}\n' "${debs[@]}" 2>&1 | sort -u)" != installed ]; then
  echo "test cluster: installing Debian packages" >&2
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${debs[@]}" >/dev/null
fi

conda_environment() {
  local prefix=$TOOLS/$1 program=$2; shift 2
  [ ! -x "$prefix/bin/$program" ] || return 0
  command -v micromamba >/dev/null || die "needs micromamba on PATH to install $* from conda-forge"
  echo "test cluster: installing $*" >&2
  # Half an installation would pass for a whole one on the next run.
  micromamba create -qy -p "$prefix" --override-channels -c conda-forge "$@" >&2 ||
    { rm -rf "$prefix"; die "could not install $*"; }
}

conda_environment addons traefik "coredns=$CLUSTER_COREDNS" "traefik=$CLUSTER_TRAEFIK" cni-plugins=1.3.0 kubernetes-helm=3.19.0
conda_environment helm-4 helm kubernetes-helm=4.2.0
conda_environment "k8s-$K8S" kube-apiserver "kubernetes-server=$K8S" "kubernetes-node=$K8S" "kubernetes-client=$K8S"
