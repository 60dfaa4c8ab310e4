# yaml-language-server: $schema=node_modules/kube-addons/lib/addons.schema.json
# What every cluster has. Each file under clusters extends this one.
x-never-pruned: &never-pruned
  - op: add
    path: /metadata/annotations
    value:
      kustomize.toolkit.fluxcd.io/prune: disabled
      argocd.argoproj.io/sync-options: Prune=false,Delete=false
cluster:
  distribution: kubeadm
  kubernetesVersion: "1.34"
placement:
  controlPlane: require
coreDns:
  bundledDnsDisabled: true
traefik:
  expose: { type: HostPort, address: edge.example }
  # Deleting a namespace would delete the certificates in it too.
  patch: { namespace: *never-pruned }
