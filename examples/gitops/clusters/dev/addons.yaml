# yaml-language-server: $schema=../../node_modules/kube-addons/lib/addons.schema.json
extends: ../../addons.yaml
# This cluster keeps the DNS that kubeadm gave it.
coreDns: false
traefik:
  expose: { address: edge.dev.example }
