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

"$SCRIPTS/leaders.sh" start
for namespace in default kube-system; do
  await controllers kubectl get -n $namespace serviceaccount/default configmap/kube-root-ca.crt
done
