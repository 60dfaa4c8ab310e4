# yaml-language-server: $schema=../../node_modules/kube-addons/lib/addons.schema.json
extends: ../../addons.yaml
cluster:
  controlPlaneNodes: 3
coreDns:
  replicas: 3
traefik:
  kind: DaemonSet
