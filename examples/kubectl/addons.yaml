# yaml-language-server: $schema=node_modules/kube-addons/lib/addons.schema.json
cluster:
  distribution: kubeadm
  kubernetesVersion: "1.34"
placement:
  controlPlane: prefer
coreDns:
  # Set this after you have told kubeadm to leave CoreDNS alone. Without it, a warning explains how.
  bundledDnsDisabled: true
  stubDomains:
    corp.example: [10.0.0.53]
traefik:
  expose: { type: NodePort, httpPort: 30080, httpsPort: 30443, address: ingress.example }
  ingressClass: { isDefault: true }
