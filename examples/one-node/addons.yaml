# yaml-language-server: $schema=node_modules/kube-addons/lib/addons.schema.json
cluster:
  distribution: kubeadm
  kubernetesVersion: "1.34"
  controlPlaneNodes: 1
placement:
  controlPlane: require
coreDns:
  bundledDnsDisabled: true
  replicas: 1
traefik:
  replicas: 1
  expose: { type: HostPort, address: 192.0.2.10 } # the node's address
  ingressClass: { isDefault: true }
