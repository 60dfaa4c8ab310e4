# yaml-language-server: $schema=node_modules/kube-addons/lib/addons.schema.json
cluster:
  distribution: kubeadm
  kubernetesVersion: "1.34"
  controlPlaneNodes: 3
placement:
  controlPlane: require
coreDns:
  bundledDnsDisabled: true
  replicas: 3
traefik:
  # One pod on each control plane node, so that any of their addresses serves.
  kind: DaemonSet
  expose: { type: HostPort, address: ingress.example } # a name with all three addresses
  ingressClass: { isDefault: true }
