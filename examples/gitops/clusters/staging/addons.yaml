# yaml-language-server: $schema=../../node_modules/kube-addons/lib/addons.schema.json
extends: ../../addons.yaml
traefik:
  expose: { address: edge.staging.example }
