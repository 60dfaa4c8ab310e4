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
const CGI = `#!/bin/sh
printf 'Content-Type: text/plain\\r\\n\\r\\n'
exec env
`;
// httpd runs a CGI only under /cgi-bin, so a second httpd in front forwards every path there.
const PROXY = 'P:/:127.0.0.1:8081/cgi-bin/echo/\n';
const START = `httpd -p 127.0.0.1:8081 -h /www && exec httpd -f -p ${PORT} -c /www/proxy.conf`;

/** What the echo app saw, from the body of its response. Header names are in lower case. */
export function parseEcho(body: string) {
  const variables = new Map([...body.matchAll(/^(\w+)=(.*)$/gm)].map(([, name, value]) => [name!, value!]));
  const headers = [...variables]
    .filter(([name]) => name.startsWith('HTTP_'))
    .map(([name, value]) => [name.slice('HTTP_'.length).toLowerCase().replaceAll('_', '-'), value]);
  return {
    app: variables.get('ECHO_APP'),
    path: variables.get('REQUEST_URI')?.replace('/cgi-bin/echo', ''),
    headers: Object.fromEntries(headers) as Record<string, string>,
  };
}

/** Deploys a web server that answers every path with what it received, and waits for it. */
export async function deployEchoApp(cluster: Cluster, options: EchoAppOptions = {}): Promise<EchoApp> {
  const { name = 'echo', namespace = 'default', host = `${name}.test`, ingress = {} } = options;
  const metadata = { name, namespace };
  const labels = { app: name };
  await cluster.apply([
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { cgi: CGI, proxy: PROXY } },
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
  const items = [
    { key: 'cgi', path: 'cgi-bin/echo', mode: 0o555 },
    { key: 'proxy', path: 'proxy.conf' },
  ];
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
    volumes: [{ name: 'www', configMap: { name, items } }],
    containers: [
      {
        name: 'httpd',
        image: BUSYBOX_IMAGE,
        command: ['sh', '-c', START],
        env: [{ name: 'ECHO_APP', value: name }],
        volumeMounts: [{ name: 'www', mountPath: '/www' }],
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
