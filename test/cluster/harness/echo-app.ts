import type { Cluster } from './cluster';
import { BUSYBOX_IMAGE } from './images';

export interface EchoAppOptions {
  name?: string;
  /** Must exist already. */
  namespace?: string;
  /** Defaults to `NAME.test`. */
  host?: string;
  /** `false` leaves the Ingress out. */
  ingress?: false | { className?: string; path?: string; pathType?: string; annotations?: Record<string, string> };
}

export interface EchoApp {
  name: string;
  namespace: string;
  host: string;
  /** The Service, which listens on port 80. */
  serviceName: string;
  serviceIp: string;
}

const PORT = 8080;
// busybox's httpd runs a CGI only under /cgi-bin, so its nc runs this script for each connection instead.
const RESPOND = String.raw`#!/bin/sh
body="$ECHO_APP"
while read -r line && [ "$line" != $'\r' ]; do body="$body"$'\n'"$line"; done
printf 'HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\n%s\n' "$body"
`;
// nc's backlog is the number of -l flags, and a short one drops connections under load.
const LISTEN = ['nc', `-${'l'.repeat(128)}`, '-p', `${PORT}`, '-e', '/app/respond'];

/** What the echo app saw, from the body of its response. Header names are in lower case. */
export function parseEcho(body: string) {
  const [app, requestLine = '', ...lines] = body.trim().split(/\r?\n/);
  const [method, path] = requestLine.split(' ');
  const headers = lines.map((line) => line.split(/: ?(.*)/)).map(([name, value]) => [name!.toLowerCase(), value]);
  return { app, method, path, headers: Object.fromEntries(headers) as Record<string, string> };
}

/** Deploys a web server that answers every path with what it received, and waits for it. */
export async function deployEchoApp(cluster: Cluster, options: EchoAppOptions = {}): Promise<EchoApp> {
  const { name = 'echo', namespace = 'default', host = `${name}.test`, ingress = {} } = options;
  const metadata = { name, namespace };
  const labels = { app: name };
  await cluster.apply([
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { respond: RESPOND } },
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: podSpec(name) } },
    },
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: { selector: labels, ports: [{ name: 'http', port: 80, targetPort: PORT }] },
    },
    ...(ingress ? [ingressObject(metadata, host, ingress)] : []),
  ]);
  await cluster.rolloutStatus(`deployment/${name}`, namespace);
  const serviceIp = await cluster.serviceIp(name, namespace);
  return { name, namespace, host, serviceName: `${name}.${namespace}.svc.cluster.local`, serviceIp };
}

function podSpec(name: string): object {
  const workers = { matchExpressions: [{ key: 'node-role.kubernetes.io/control-plane', operator: 'DoesNotExist' }] };
  return {
    // Runs on a lone control plane node, but stays clear of drains and faults where there is a worker.
    tolerations: [{ key: 'node-role.kubernetes.io/control-plane', operator: 'Exists', effect: 'NoSchedule' }],
    affinity: {
      nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, preference: workers }] },
    },
    terminationGracePeriodSeconds: 1,
    enableServiceLinks: false,
    securityContext: { runAsNonRoot: true, runAsUser: 65532, seccompProfile: { type: 'RuntimeDefault' } },
    volumes: [{ name: 'app', configMap: { name, defaultMode: 0o555 } }],
    containers: [
      {
        name: 'echo',
        image: BUSYBOX_IMAGE,
        command: LISTEN,
        env: [{ name: 'ECHO_APP', value: name }],
        volumeMounts: [{ name: 'app', mountPath: '/app' }],
        startupProbe: { httpGet: { port: PORT }, periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 120 },
        securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
      },
    ],
  };
}

function ingressObject(
  metadata: { name: string },
  host: string,
  { className, annotations, path = '/', pathType = 'Prefix' }: Exclude<EchoAppOptions['ingress'], false | undefined>,
): object {
  const backend = { service: { name: metadata.name, port: { number: 80 } } };
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { ...metadata, annotations },
    spec: { ingressClassName: className, rules: [{ host, http: { paths: [{ path, pathType, backend }] } }] },
  };
}
