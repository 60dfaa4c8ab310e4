// Objects in the shape that each installer gives them.

export interface Port {
  port: number;
  exposedPort?: number;
  nodePort?: number;
  protocol?: string;
}

const USUAL_PORTS: Record<string, Port> = {
  metrics: { port: 9100 },
  traefik: { port: 8080 },
  web: { port: 8000, exposedPort: 80 },
  websecure: { port: 8443, exposedPort: 443 },
};
const RBAC = 'rbac.authorization.k8s.io';
const read = (group: string, ...resources: string[]) => ({
  apiGroups: [group],
  resources,
  verbs: ['get', 'list', 'watch'],
});

/** The official chart's release, with its default values but for these. */
export function chart({
  name = 'traefik',
  namespace = 'traefik',
  image = 'docker.io/traefik:v3.7.20',
  replicas = 1,
  ports = {} as Record<string, Port>,
  args = [] as string[],
} = {}) {
  const selector = { 'app.kubernetes.io/name': 'traefik', 'app.kubernetes.io/instance': `${name}-${namespace}` };
  const labels = { ...selector, 'helm.sh/chart': 'traefik-41.3.0', 'app.kubernetes.io/managed-by': 'Helm' };
  const annotations = { 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': namespace };
  const object = (apiVersion: string, kind: string, ownName: string, rest: object = {}): any => ({
    apiVersion,
    kind,
    metadata: {
      name: ownName,
      namespace: /^Cluster|Class$/.test(kind) ? undefined : namespace,
      labels: { ...labels },
      annotations: { ...annotations },
    },
    ...rest,
  });
  const all = Object.entries({ ...USUAL_PORTS, ...ports }).map(([key, it]) => ({ key, protocol: 'TCP', ...it }));
  const probe = (failureThreshold: number) => ({
    httpGet: { path: '/ping', port: 8080, scheme: 'HTTP' },
    initialDelaySeconds: 2,
    timeoutSeconds: 2,
    failureThreshold,
  });

  const container: any = {
    name,
    image,
    imagePullPolicy: 'IfNotPresent',
    args: [
      ...all.map(({ key, port, protocol }) => `--entryPoints.${key}.address=:${port}/${protocol.toLowerCase()}`),
      '--api.dashboard=true',
      '--ping=true',
      '--metrics.prometheus=true',
      '--metrics.prometheus.entrypoint=metrics',
      ...['crd', 'ingress'].flatMap((it) => [
        `--providers.kubernetes${it}`,
        `--providers.kubernetes${it}.allowEmptyServices=true`,
      ]),
      `--providers.kubernetesingress.ingressendpoint.publishedservice=${namespace}/${name}`,
      '--entryPoints.websecure.http.tls=true',
      '--log.level=INFO',
      ...args,
    ],
    env: [
      { name: 'POD_NAME', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
      { name: 'USER', value: 'traefik' },
    ],
    ports: all.map(({ key, port, protocol }) => ({ name: key.toLowerCase(), containerPort: port, protocol })),
    livenessProbe: probe(3),
    readinessProbe: probe(1),
    resources: null,
    lifecycle: null,
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] }, readOnlyRootFilesystem: true },
    volumeMounts: ['data', 'tmp'].map((it) => ({ name: it, mountPath: `/${it}` })),
  };
  const pod: any = {
    serviceAccountName: name,
    automountServiceAccountToken: true,
    hostNetwork: false,
    terminationGracePeriodSeconds: 60,
    securityContext: {
      runAsUser: 65532,
      runAsGroup: 65532,
      runAsNonRoot: true,
      seccompProfile: { type: 'RuntimeDefault' },
    },
    containers: [container],
    volumes: ['data', 'tmp'].map((it) => ({ name: it, emptyDir: {} })),
  };
  const workload = object('apps/v1', 'Deployment', name, {
    spec: {
      replicas,
      selector: { matchLabels: selector },
      strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } },
      template: { metadata: { labels, annotations: { 'prometheus.io/scrape': 'true' } }, spec: pod },
    },
  });
  const servicePorts = all.flatMap(({ key, exposedPort: port, nodePort, protocol }) =>
    port ? [{ name: key.toLowerCase(), port, targetPort: key.toLowerCase(), nodePort, protocol }] : [],
  );
  const service = object('v1', 'Service', name, { spec: { type: 'LoadBalancer', selector, ports: servicePorts } });
  const role = object(`${RBAC}/v1`, 'ClusterRole', `${name}-${namespace}`, {
    rules: [
      read('', 'configmaps', 'namespaces', 'nodes', 'pods', 'secrets', 'services'),
      read('discovery.k8s.io', 'endpointslices'),
      read('networking.k8s.io', 'ingressclasses', 'ingresses'),
      { apiGroups: ['networking.k8s.io'], resources: ['ingresses/status'], verbs: ['update'] },
      read('traefik.io', '*'),
    ],
  });
  const ingressClass = object('networking.k8s.io/v1', 'IngressClass', name, {
    spec: { controller: 'traefik.io/ingress-controller' },
  });
  ingressClass.metadata.annotations['ingressclass.kubernetes.io/is-default-class'] = 'true';

  const objects = [
    object('v1', 'ServiceAccount', name, { automountServiceAccountToken: false }),
    role,
    object(`${RBAC}/v1`, 'ClusterRoleBinding', role.metadata.name, {
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: role.metadata.name },
      subjects: [{ kind: 'ServiceAccount', name, namespace }],
    }),
    service,
    workload,
    ingressClass,
  ];
  return { objects, workload, pod, container, service, role, object };
}

export type Fixture = ReturnType<typeof chart>;

export const dashboardRoute = ({ object }: Fixture) =>
  object('traefik.io/v1alpha1', 'IngressRoute', 'traefik-dashboard', {
    spec: {
      entryPoints: ['traefik'],
      routes: [
        {
          kind: 'Rule',
          match: 'PathPrefix(`/dashboard`) || PathPrefix(`/api`)',
          services: [{ kind: 'TraefikService', name: 'api@internal' }],
        },
      ],
    },
  });

export function k3s(): Fixture {
  const it = chart({ namespace: 'kube-system', image: 'rancher/mirrored-library-traefik:3.7.20' });
  it.pod.priorityClassName = 'system-cluster-critical';
  it.pod.tolerations = [
    { key: 'CriticalAddonsOnly', operator: 'Exists' },
    { key: 'node-role.kubernetes.io/control-plane', operator: 'Exists', effect: 'NoSchedule' },
  ];
  it.service.spec.ipFamilyPolicy = 'PreferDualStack';
  it.objects.push({
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name: 'server', labels: { 'node-role.kubernetes.io/control-plane': 'true' } },
    status: { nodeInfo: { kubeletVersion: 'v1.34.3+k3s1' } },
  });
  return it;
}

/** As people write them by hand: root, low ports, other names, no namespace and no probes. */
export function plainManifests(): Fixture {
  const it = chart({ name: 'edge', namespace: 'default' });
  const labels = { app: 'edge' };
  for (const object of it.objects) object.metadata = { name: object.metadata.name };
  it.objects.pop();
  Object.assign(it.workload.spec, { selector: { matchLabels: labels }, strategy: undefined });
  it.container = {
    name: 'proxy',
    image: 'traefik:v3.7',
    args: ['--entrypoints.http.address=:80', '--entrypoints.https.address', ':443', '--providers.kubernetesingress'],
  };
  it.pod = { serviceAccountName: 'edge', containers: [it.container] };
  it.workload.spec.template = { metadata: { labels }, spec: it.pod };
  it.service.spec = {
    type: 'NodePort',
    selector: labels,
    ports: [
      { name: 'plain', port: 80, nodePort: 30080 },
      { name: 'secure', port: 443, targetPort: 443, nodePort: 30443 },
    ],
  };
  return it;
}
