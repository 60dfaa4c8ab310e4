# yaml-language-server: $schema=node_modules/kube-addons/lib/addons.schema.json
cluster:
  distribution: kubeadm
  kubernetesVersion: "1.34"
placement:
  controlPlane: prefer
coreDns:
  # Say so once kubeadm has been told to leave CoreDNS alone. Until then, a warning explains how.
  bundledDnsDisabled: true
  stubDomains:
    corp.example: [10.0.0.53]
traefik:
  expose: { type: NodePort, httpPort: 30080, httpsPort: 30443, address: ingress.example }
  ingressClass: { isDefault: true }
