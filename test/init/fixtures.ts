// The DNS of each distribution, in the shape that its manifests have: names, selectors, ports, mounts and placement.
import { CONTROL_PLANE_KEY, ETCD_ROLE_KEY, LEGACY_ROLE_KEY, UNINITIALIZED_KEY } from '../../src/kube/well-known';

export const NAMESPACE = 'kube-system';
export const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
export const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';
const HOSTNAME = 'kubernetes.io/hostname';
const ZONE = 'topology.kubernetes.io/zone';
const DNS_LABEL = { 'k8s-app': 'kube-dns' };
const RBAC = 'rbac.authorization.k8s.io';

export const corefileWith = (...lines: string[]) =>
  [
    '.:53 {',
    ...['errors', 'health', 'ready', 'kubernetes cluster.local in-addr.arpa ip6.arpa', 'prometheus :9153', ...lines]
      .concat('forward . /etc/resolv.conf', 'cache 30', 'reload')
      .map((line) => `    ${line}`),
    '}\n',
  ].join('\n');

export const object = (apiVersion: string, kind: string, name: string, rest: any = {}): any => ({
  apiVersion,
  kind,
  ...rest,
  metadata: { name, ...(!/^(Node|Cluster)/.test(kind) && { namespace: NAMESPACE }), ...rest.metadata },
});

export const node = (name: string, kubeletVersion: string, labels = {}, more: any = {}) =>
  object('v1', 'Node', name, {
    metadata: { labels, annotations: more.annotations },
    spec: { taints: more.taints },
    status: { nodeInfo: { kubeletVersion, osImage: more.osImage } },
  });

export const budget = (name: string, spec: object) =>
  object('policy/v1', 'PodDisruptionBudget', name, { spec: { selector: { matchLabels: DNS_LABEL }, ...spec } });

export const hpa = (name: string, spec: object) =>
  object('autoscaling/v2', 'HorizontalPodAutoscaler', name, {
    spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'coredns' }, ...spec },
  });

export function autoscaler(name: string, target: string, data: object, selector: object = { 'k8s-app': name }) {
  const container = {
    name: 'autoscaler',
    image: 'registry.example/cluster-autoscaler:v1.9.0',
    command: ['/cluster-proportional-autoscaler', `--namespace=${NAMESPACE}`, `--configmap=${name}`].concat(
      `--target=Deployment/${target}`,
      '--logtostderr=true',
      '--v=2',
    ),
    resources: { requests: { cpu: '25m', memory: '16Mi' }, limits: { cpu: '100m', memory: '64Mi' } },
  };
  const template = { metadata: { labels: selector }, spec: { serviceAccountName: name, containers: [container] } };
  return [
    object('apps/v1', 'Deployment', name, { spec: { selector: { matchLabels: selector }, template } }),
    object('v1', 'ConfigMap', name, { data }),
  ];
}

const tolerate = (key: string, effect?: string) => ({ key, operator: 'Exists', effect });
const ownPods = { matchExpressions: [{ key: 'k8s-app', operator: 'In', values: ['kube-dns'] }] };
const apartIfPossible = () => ({
  [PREFERRED]: [{ weight: 100, podAffinityTerm: { topologyKey: HOSTNAME, labelSelector: ownPods } }],
});
const alwaysApart = () => ({ [REQUIRED]: [{ topologyKey: HOSTNAME, labelSelector: ownPods }] });
const spread = (topologyKey: string, whenUnsatisfiable: string) => ({
  maxSkew: 1,
  topologyKey,
  whenUnsatisfiable,
  labelSelector: { matchLabels: DNS_LABEL },
});

/** The parts that distributions share, by name, for a fixture or a test to change. */
function bundle({
  name = 'coredns',
  serviceName = 'kube-dns',
  role = 'system:coredns',
  clusterIP = '10.96.0.10',
} = {}) {
  const ports = [
    { name: 'dns', port: 53, protocol: 'UDP' },
    { name: 'dns-tcp', port: 53, protocol: 'TCP' },
    { name: 'metrics', port: 9153, protocol: 'TCP' },
  ];
  const container: any = {
    name: 'coredns',
    image: 'registry.k8s.io/coredns/coredns:v1.12.1',
    args: ['-conf', '/etc/coredns/Corefile'],
    ports: ports.map(({ port, ...rest }) => ({ ...rest, containerPort: port })),
    resources: { requests: { cpu: '100m', memory: '70Mi' }, limits: { memory: '170Mi' } },
    volumeMounts: [{ name: 'config-volume', mountPath: '/etc/coredns', readOnly: true }],
    livenessProbe: { httpGet: { path: '/health', port: 8080 }, initialDelaySeconds: 60 },
    readinessProbe: { httpGet: { path: '/ready', port: 8181 } },
    securityContext: { allowPrivilegeEscalation: false, capabilities: { add: ['NET_BIND_SERVICE'], drop: ['all'] } },
  };
  const pod: any = {
    serviceAccountName: 'coredns',
    priorityClassName: 'system-cluster-critical',
    dnsPolicy: 'Default',
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    tolerations: [tolerate('CriticalAddonsOnly'), tolerate(CONTROL_PLANE_KEY, 'NoSchedule')],
    containers: [container],
    volumes: [{ name: 'config-volume', configMap: { name, items: [{ key: 'Corefile', path: 'Corefile' }] } }],
  };
  const watch = (group: string, ...resources: string[]) => ({
    apiGroups: [group],
    resources,
    verbs: ['list', 'watch'],
  });
  return {
    container,
    pod,
    nodes: [] as any[],
    more: [] as any[],
    account: object('v1', 'ServiceAccount', 'coredns'),
    role: object(`${RBAC}/v1`, 'ClusterRole', role, {
      rules: [watch('', 'endpoints', 'services', 'pods', 'namespaces'), watch('discovery.k8s.io', 'endpointslices')],
    }),
    binding: object(`${RBAC}/v1`, 'ClusterRoleBinding', role, {
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: role },
      subjects: [{ kind: 'ServiceAccount', name: 'coredns', namespace: NAMESPACE }],
    }),
    configMap: object('v1', 'ConfigMap', name, { data: { Corefile: corefileWith() } }),
    workload: object('apps/v1', 'Deployment', name, {
      metadata: { labels: { ...DNS_LABEL, 'kubernetes.io/name': 'CoreDNS' } },
      spec: {
        replicas: 2,
        selector: { matchLabels: { ...DNS_LABEL } },
        strategy: { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: 1 } },
        template: { metadata: { labels: { ...DNS_LABEL } }, spec: pod },
      },
    }),
    service: object('v1', 'Service', serviceName, {
      metadata: { labels: { ...DNS_LABEL }, annotations: { 'prometheus.io/scrape': 'true' } },
      spec: { clusterIP, selector: { ...DNS_LABEL }, ports: ports.map((it) => ({ ...it, targetPort: it.port })) },
    }),
  };
}

export type Fixture = ReturnType<typeof bundle>;

export const dnsObjectsOf = ({ container, pod, nodes, more, ...objects }: Fixture): any[] =>
  [...Object.values(objects), ...more].filter(Boolean);
export const snapshotOf = (fixture: Fixture): any[] => [...fixture.nodes, ...dnsObjectsOf(fixture)];

function selectAlso({ workload: { spec } }: Fixture, labels: object) {
  Object.assign(spec.selector.matchLabels, labels);
  Object.assign(spec.template.metadata.labels, labels);
}

export function kubeadm() {
  const it = bundle();
  const annotations = { 'kubeadm.alpha.kubernetes.io/cri-socket': 'unix:///run/containerd/containerd.sock' };
  it.nodes = [node('cp1', 'v1.34.3', { [CONTROL_PLANE_KEY]: '' }, { annotations }), node('w1', 'v1.34.3')];
  it.pod.affinity = { podAntiAffinity: apartIfPossible() };
  return it;
}

function k3s() {
  const it = bundle({ clusterIP: '10.43.0.10' });
  it.nodes = [node('server', 'v1.34.1+k3s1', { [CONTROL_PLANE_KEY]: 'true' })];
  it.container.image = 'rancher/mirrored-coredns-coredns:1.12.3';
  it.configMap.data = {
    Corefile:
      corefileWith('hosts /etc/coredns/NodeHosts {', '  fallthrough', '}', 'import /etc/coredns/custom/*.override') +
      'import /etc/coredns/custom/*.server\n',
    NodeHosts: '192.0.2.1 server\n',
  };
  it.pod.volumes[0].configMap.items.push({ key: 'NodeHosts', path: 'NodeHosts' });
  it.pod.volumes.push({ name: 'custom-config-volume', configMap: { name: 'coredns-custom', optional: true } });
  it.container.volumeMounts.push({ name: 'custom-config-volume', mountPath: '/etc/coredns/custom', readOnly: true });
  it.pod.topologySpreadConstraints = [spread(HOSTNAME, 'DoNotSchedule'), spread(ZONE, 'ScheduleAnyway')];
  it.workload.metadata.labels['objectset.rio.cattle.io/hash'] = 'abc123';
  delete it.workload.spec.replicas;
  return it;
}

function k0s() {
  const it = bundle({ role: 'system-coredns' });
  it.nodes = [node('both', 'v1.34.1+k0s', { [CONTROL_PLANE_KEY]: 'true' }), node('w1', 'v1.34.1+k0s')];
  it.container.image = 'quay.io/k0sproject/coredns:1.12.2';
  delete it.container.resources.limits;
  it.pod.tolerations.push(tolerate(LEGACY_ROLE_KEY, 'NoSchedule'));
  it.pod.affinity = { podAntiAffinity: alwaysApart() };
  it.role.rules.push({ apiGroups: [''], resources: ['nodes'], verbs: ['get'] });
  it.more = [budget('coredns', { minAvailable: '50%' })];
  return it;
}

function talos() {
  const it = bundle();
  it.nodes = [node('cp1', 'v1.34.1', { [CONTROL_PLANE_KEY]: '' }, { osImage: 'Talos (v1.11.2)' })];
  it.container.env = [{ name: 'GOMEMLIMIT', value: '161MiB' }];
  it.pod.tolerations = [tolerate(CONTROL_PLANE_KEY, 'NoSchedule'), tolerate(UNINITIALIZED_KEY, 'NoSchedule')];
  it.pod.affinity = { podAntiAffinity: apartIfPossible() };
  return it;
}

function rke2() {
  const name = 'rke2-coredns-rke2-coredns';
  const it = bundle({ name, serviceName: name, role: name, clusterIP: '10.43.0.10' });
  const chart = { 'app.kubernetes.io/name': 'rke2-coredns', 'app.kubernetes.io/instance': 'rke2-coredns' };
  it.nodes = ['a', 'b', 'c'].map((each) => node(each, 'v1.34.1+rke2r1', { [CONTROL_PLANE_KEY]: 'true' }));
  selectAlso(it, chart);
  it.container.image = 'rancher/hardened-coredns:v1.12.3-build20250806';
  it.container.resources = { requests: { cpu: '100m', memory: '128Mi' }, limits: { cpu: '100m', memory: '128Mi' } };
  for (const port of [...it.container.ports, ...it.service.spec.ports])
    port.name = `${port.protocol.toLowerCase()}-${port.port ?? port.containerPort}`;
  it.service.spec.ports.pop();
  Object.assign(it.service.spec, {
    selector: it.workload.spec.selector.matchLabels,
    ipFamilyPolicy: 'PreferDualStack',
  });
  it.pod.tolerations = [tolerate(CONTROL_PLANE_KEY, 'NoSchedule'), tolerate(ETCD_ROLE_KEY, 'NoExecute')];
  it.pod.affinity = { podAntiAffinity: alwaysApart() };
  it.workload.metadata.annotations = { 'meta.helm.sh/release-name': 'rke2-coredns' };
  it.workload.spec.template.metadata.annotations = { 'checksum/config': 'abc123' };
  it.more = autoscaler(
    `${name}-autoscaler`,
    name,
    { linear: '{"coresPerReplica":256,"nodesPerReplica":16,"preventSinglePointFailure":true,"min":0,"max":0}' },
    { ...chart, 'app.kubernetes.io/name': 'rke2-coredns-autoscaler', 'k8s-app': 'kube-dns-autoscaler' },
  );
  return it;
}

function microk8s() {
  const it = bundle({ role: 'coredns', clusterIP: '10.152.183.10' });
  const labels = { 'microk8s.io/cluster': 'true', 'node.kubernetes.io/microk8s-controlplane': 'microk8s-controlplane' };
  it.nodes = [node('one', 'v1.34.1', labels)];
  it.container.image = 'coredns/coredns:1.10.1';
  it.pod.tolerations = [tolerate('CriticalAddonsOnly')];
  delete it.pod.nodeSelector;
  delete it.workload.spec.replicas;
  it.workload.spec.strategy.rollingUpdate = { maxSurge: '10%', maxUnavailable: 0 };
  return it;
}

function eks() {
  const it = bundle({ clusterIP: '10.100.0.10' });
  it.nodes = [node('w1', 'v1.34.1-eks-113cf36'), node('w2', 'v1.34.1-eks-113cf36')];
  selectAlso(it, { 'eks.amazonaws.com/component': 'coredns' });
  it.container.image = '111122223333.dkr.ecr.eu-west-1.amazonaws.com/eks/coredns:v1.12.3-eksbuild.1';
  delete it.pod.nodeSelector;
  it.pod.tolerations[1] = { key: CONTROL_PLANE_KEY, effect: 'NoSchedule' };
  const matchExpressions = [{ key: 'kubernetes.io/arch', operator: 'In', values: ['amd64', 'arm64'] }];
  it.pod.affinity = {
    nodeAffinity: { [REQUIRED]: { nodeSelectorTerms: [{ matchExpressions }] } },
    podAntiAffinity: apartIfPossible(),
  };
  it.pod.topologySpreadConstraints = [spread(ZONE, 'ScheduleAnyway')];
  it.more = [budget('coredns', { maxUnavailable: 1 })];
  return it;
}

/** Years of edits, each of which makes a naive apply invalid or wrong. */
function edited() {
  const it = kubeadm();
  it.container.readinessProbe = { tcpSocket: { port: 53 } };
  it.container.lifecycle = { preStop: { exec: { command: ['/coredns', '-version'] } } };
  it.container.env = [{ name: 'GOMEMLIMIT', valueFrom: { resourceFieldRef: { resource: 'limits.memory' } } }];
  it.container.args.push('-quiet');
  it.pod.volumes[0].name = 'corefile';
  it.container.volumeMounts = [{ name: 'corefile', mountPath: '/etc/coredns/Corefile', subPath: 'Corefile' }];
  it.configMap.data.Corefile = corefileWith().replace(':9153', ':9253');
  it.pod.dnsConfig = { options: [{ name: 'ndots', value: '1' }] };
  it.service.spec.ports[0].targetPort = 'dns';
  it.service.spec.ports[1].targetPort = 'dns-tcp';
  it.service.spec.sessionAffinity = 'ClientIP';
  it.more = [budget('dns', { minAvailable: 1 }), hpa('dns', { minReplicas: 2, maxReplicas: 6 })];
  return it;
}

/** Unprivileged, behind the Service's port 53. */
function highPort() {
  const it = kubeadm();
  it.configMap.data.Corefile = corefileWith().replace('.:53', '.:8053');
  for (const index of [0, 1]) it.container.ports[index].containerPort = it.service.spec.ports[index].targetPort = 8053;
  return it;
}

export const FIXTURES = { kubeadm, k3s, k0s, talos, rke2, microk8s, eks, edited, highPort };
