apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: addons
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example/platform/addons.git
    path: clusters/prod/manifests
  destination:
    server: https://kubernetes.default.svc
  syncPolicy:
    automated: { prune: true }
    syncOptions: [ServerSideApply=true]
