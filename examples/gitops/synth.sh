#!/bin/sh
# Writes each cluster's manifests beside its config. With --check, it fails if any of them is out of date.
status=0
for cluster in clusters/*; do
  kube-addons synth "$cluster/addons.yaml" --strict --kustomize --out "$cluster/manifests" "$@" || status=1
done
exit $status
