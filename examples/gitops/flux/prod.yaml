apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: addons
  namespace: flux-system
spec:
  interval: 10m
  sourceRef: { kind: GitRepository, name: flux-system }
  path: ./clusters/prod/manifests
  prune: true
  wait: true
  # Deleting this object must not delete the cluster's DNS.
  deletionPolicy: Orphan
