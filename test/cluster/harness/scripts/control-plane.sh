#!/usr/bin/env bash
# Starts etcd, the API server, the scheduler and the controller manager, and writes the kubeconfig.
source "$(dirname "$0")/common.sh"

pki=$STATE/pki
background etcd etcd --data-dir "$STATE/etcd" --unsafe-no-fsync

token=$(openssl rand -hex 16)
echo "$token,admin,admin,system:masters" >"$pki/tokens.csv"
openssl req -x509 -newkey rsa:2048 -nodes -days 7 -subj /CN=kubernetes -keyout "$pki/key.pem" -out "$pki/cert.pem" \
  -addext "subjectAltName=IP:$API,IP:10.96.0.1,DNS:kubernetes.default.svc" 2>/dev/null
cat >"$KUBECONFIG" <<YAML
apiVersion: v1
kind: Config
clusters: [{ name: test, cluster: { server: "https://$API:6443", certificate-authority-data: "$(base64 -w0 "$pki/cert.pem")" } }]
users: [{ name: admin, user: { token: "$token" } }]
contexts: [{ name: test, context: { cluster: test, user: admin } }]
current-context: test
YAML

"$SCRIPTS/api-server.sh" start
touch "$STATE/api-server-started"

controllers='*'
# Hand-made Nodes have no kubelet to report for them, and must not be marked unreachable.
[ -n "$CLUSTER_SERVICE_ROUTER" ] || controllers='*,-nodelifecycle'
# Leader election stays on, as in a real cluster. It ends a controller manager that has lost the API server, before its
# stale view of the heartbeats can make it mark every node and pod as not ready.
client=(--kubeconfig="$KUBECONFIG" --secure-port=0 --kube-api-qps=500 --kube-api-burst=500)
background scheduler supervise kube-scheduler "${client[@]}"
background controllers supervise kube-controller-manager "${client[@]}" --controllers="$controllers" \
  --root-ca-file="$pki/cert.pem" --service-account-private-key-file="$pki/key.pem"

await scheduler api_get /apis/coordination.k8s.io/v1/namespaces/kube-system/leases/kube-scheduler
for path in /api/v1/namespaces/{default,kube-system,kube-public,kube-node-lease}/{serviceaccounts/default,configmaps/kube-root-ca.crt}; do
  await controllers api_get "$path"
done
