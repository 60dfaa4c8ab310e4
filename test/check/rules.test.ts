import { CONTROL_PLANE_KEY, LEGACY_ROLE_KEY, POD_SECURITY_LABEL } from '../../src/kube/well-known';
import {
  apart,
  check,
  controlPlane,
  daemonSet,
  deployment,
  near,
  node,
  object,
  onPort,
  REQUIRED,
  requesting,
  running,
  spread,
  template,
  term,
  TOLERATES_CONTROL_PLANE,
  workers,
  workload,
} from './support';
import { rule } from './rule-cases';

const rolling = (maxSurge: unknown, maxUnavailable: unknown) => ({
  type: 'RollingUpdate',
  rollingUpdate: { maxSurge, maxUnavailable },
});
const perRevision = { matchLabelKeys: ['pod-template-hash'] };
const big = requesting({ cpu: '1500m' });
const unready = { status: { conditions: [{ type: 'Ready', status: 'False' }] } };
const heldBack = (more = {}) => deployment('app', 1, { topologySpreadConstraints: [spread('app', undefined, more)] });
const one = requesting({ cpu: 1 });
const sized = (name: string, cpu: number) => node(name, { allocatable: { cpu } });
const uneven = [sized('w1', 4), sized('w2', 1)];
const spreadOut = (strategy = rolling(1, 0), replicas = 2) =>
  deployment(
    'app',
    replicas,
    { ...one, topologySpreadConstraints: [spread('app', undefined, perRevision)] },
    { strategy },
  );
const podQuota = (pods: number) => object('v1', 'ResourceQuota', 'q', { spec: { hard: { pods } } });
rule('stalled-rollout', [
  [
    'a spread over three nodes, two of them full',
    spreadOut(rolling(1, 0), 3),
    [...uneven, sized('w3', 1)],
    /^error: Its next rollout will/,
  ],
  [
    'a stall that depends on which old pod stops first',
    deployment('app', 2, requesting({ cpu: 2 })),
    [...uneven, sized('w3', 2), running('app', 'w1', requesting({ cpu: 3 })), running('app', 'w2', one)],
    /^warning: This rollout may stall with 1 of 2/,
  ],
  ['host ports on every node', deployment('app', 2, onPort(80)), workers(2), /^error: Its next.*host ports/],
  ['one pod per node', deployment('app', 3, apart(term('app'))), workers(3), /anti-affinity/],
  ['full nodes', deployment('app', 1, big), workers(1), /requests/],
  ['a spread that a tainted node holds back', heldBack(), [controlPlane('cp1'), node('w1')], /hard spread/],
  [
    'a spare node that a rival takes',
    [deployment('app', 1, onPort(80)), workload('b', 1, onPort(80))],
    workers(2),
    /beside StatefulSet default\/b/,
  ],
  [
    'old pods that leave no room for smaller ones',
    deployment('app', 1, requesting({ cpu: 1 })),
    [node('w1'), running('app', 'w1', big)],
    /This rollout/,
  ],
  [
    'a DaemonSet that surges on host ports',
    daemonSet('app', onPort(80), { updateStrategy: rolling(1, 0) }),
    workers(2),
    /on 2 nodes/,
  ],
  [
    'old pods that are not ready',
    deployment('app', 1, requesting({ cpu: 1 })),
    [node('w1'), running('app', 'w1', big, unready)],
  ],
  ['a spare node', deployment('app', 2, onPort(80)), workers(3)],
  ['four replicas, of which 25% is one', deployment('app', 4, onPort(80)), workers(4)],
  ['no surge', deployment('app', 2, onPort(80), { strategy: rolling(0, 1) }), workers(2)],
  ['Recreate', deployment('app', 2, onPort(80), { strategy: { type: 'Recreate' } }), workers(2)],
  [
    'anti-affinity within one revision',
    deployment('app', 2, apart(term('app', undefined, perRevision))),
    [...workers(2), running('app', 'w1'), running('app', 'w2')],
  ],
  ['a spread within one revision', heldBack(perRevision), [controlPlane('cp1'), node('w1')]],
  ['a plain DaemonSet', daemonSet('app', onPort(80)), workers(2)],
  [
    'a spread whose second pod needs a full node',
    spreadOut(),
    uneven,
    /^error: Its next rollout will stall with 1 of 2/,
  ],
  [
    'the same, beside its running pods',
    spreadOut(),
    [...uneven, running('app', 'w1', one), running('app', 'w2', one)],
    /^error: This rollout will stall with 1 of 2/,
  ],
  [
    'larger pods that leave no room for the next rollout',
    deployment('app', 2, requesting({ cpu: 2 })),
    [sized('w1', 2), sized('w2', 1), sized('w3', 2), ...['w1', 'w2'].map((name) => running('app', name, one))],
    /^error: Its next/,
  ],
  ['a spread with room on every node', spreadOut(), workers(2)],
  ['a spread that stops an old pod first', spreadOut(rolling(0, 1)), uneven],
  [
    'a quota without room for one more',
    deployment('app', 2),
    [...workers(2), podQuota(2)],
    /^error: Its next.*ResourceQuota q/,
  ],
  ['a quota with room for one more', deployment('app', 2), [...workers(2), podQuota(3)]],
]);

const budget = (spec: object, name = 'budget') =>
  object('policy/v1', 'PodDisruptionBudget', name, { spec: { selector: { matchLabels: { app: 'app' } }, ...spec } });
rule('blocked-drain', [
  ['as many as there are', [workload('app', 2), budget({ minAvailable: 2 })], workers(2), /^error:.*minAvailable: 2/],
  ['a percentage that rounds up to all', [workload('app', 3), budget({ minAvailable: '70%' })], workers(2), /70%/],
  ['none unavailable', [workload('app', 3), budget({ maxUnavailable: '0%' })], workers(2), /maxUnavailable/],
  [
    'a live budget over new pods',
    workload('app', 1),
    [...workers(2), budget({ minAvailable: 1 })],
    /the live PodDisruptionBudget/,
  ],
  ['a new budget over live pods', budget({ minAvailable: 1 }), [node('w1'), running('app', 'w1')], /among 1 pod/],
  [
    'two budgets',
    [workload('app', 3), budget({ maxUnavailable: 1 })],
    [...workers(2), budget({ maxUnavailable: 1 }, 'old')],
    /two budgets/,
  ],
  ['one unavailable of one', [workload('app', 1), budget({ maxUnavailable: '10%' })], workers(2)],
  [
    'a budget that replaces a blocking one',
    [workload('app', 1), budget({ maxUnavailable: 1 })],
    [node('w1'), budget({ minAvailable: 1 })],
  ],
  ['a DaemonSet', [daemonSet('app'), budget({ maxUnavailable: 0 })], workers(2)],
  ['other pods', [workload('other', 1), budget({ minAvailable: 1 })], workers(2)],
]);

const optedIn = (pod: object) => workload('app', 1, { ...pod, ...TOLERATES_CONTROL_PLANE });
const both = [controlPlane('cp1'), node('w1')];
const probed = { hostNetwork: true, containers: [{ name: 'main', readinessProbe: { httpGet: { port: 2379 } } }] };
rule('control-plane-port', [
  ['the API server', optedIn(onPort(6443)), both, /^error:.*the API server on cp1/],
  [
    'a port of the distribution',
    optedIn(onPort(443)),
    [controlPlane('cp1', { labels: { 'kops.k8s.io/instancegroup': 'a' } })],
    /443/,
  ],
  ['the kubelet on a worker', workload('app', 1, onPort(10250)), both, /the kubelet on w1/],
  ['a probed listener', optedIn(probed), both, /etcd/],
  ['pods that stay on workers', workload('app', 1, onPort(6443)), both],
  ['443 on kubeadm', optedIn(onPort(443)), both],
  ['UDP', optedIn(onPort(6443, { protocol: 'UDP' })), both],
]);

const service = (spec: object, name = 'app', metadata = {}) =>
  object('v1', 'Service', name, { spec: { selector: { app: 'app' }, ...spec } }, metadata);
const local = service({ type: 'LoadBalancer', externalTrafficPolicy: 'Local' });
const required = optedIn({ nodeSelector: { [CONTROL_PLANE_KEY]: '' } });
const preference = { matchExpressions: [{ key: CONTROL_PLANE_KEY, operator: 'Exists' }] };
const preferring = optedIn({
  affinity: { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, preference }] } },
});
rule('excluded-from-load-balancer', [
  ['local traffic to excluded nodes', [required, local], both, /^error:.*will reach no pod/],
  ['a live Service', required, [...both, local], /the live Service/],
  ['pods that prefer excluded nodes', [preferring, local], both, /^warning:.*may reach/],
  ['a cluster of excluded nodes', [required, service({ type: 'LoadBalancer' })], [controlPlane('cp1')], /every node/],
  ['cluster-wide traffic', [required, service({ type: 'LoadBalancer' })], both],
  ['pods that can run on a worker', [optedIn({}), local], both],
  ['a node port', [required, service({ type: 'NodePort', externalTrafficPolicy: 'Local' })], both],
]);

const capped = { name: 'main', resources: { limits: { cpu: '100m', memory: '64Mi' } } };
const untainted = [controlPlane('cp1', { taints: [] })];
rule('control-plane-resources', [
  ['a tolerating pod', optedIn(requesting({ cpu: 1 })), both, /^warning:.*\(cp1\).*in main/],
  ['an init container', optedIn({ containers: [capped], initContainers: [{ name: 'setup' }] }), both, /in setup/],
  ['a pod that selects an untainted one', required, untainted, /cp1/],
  ['a DaemonSet that is confined there', daemonSet('app', required.spec.template.spec), both, /cp1/],
  ['a node agent', daemonSet('app', TOLERATES_CONTROL_PLANE), both],
  ['a system component', optedIn({ priorityClassName: 'system-cluster-critical' }), both],
  ['limits alone', optedIn({ containers: [capped] }), both],
  ['a pod that stays on workers', workload('app', 1), both],
  ['an ordinary pod where the control plane takes any', workload('app', 1), untainted],
]);

rule('single-node', [
  ['one eligible node', workload('app', 2), both, /^warning: All 2 replicas will run on w1/],
  ['affinity to itself', workload('app', 2, near(term('app'))), workers(3), /pod affinity/],
  ['two nodes', workload('app', 2), workers(2)],
  ['one replica', workload('app', 1), both],
]);

const selecting = (matchLabels: object) => deployment('app', 1, {}, { selector: { matchLabels } });
rule('immutable-selector', [
  [
    'an added label',
    selecting({ app: 'app', tier: 'a' }),
    [node('w1'), selecting({ app: 'app' })],
    /live one is app=app, not app=app,tier=a/,
  ],
  ['another order', selecting({ a: '1', b: '2' }), [node('w1'), selecting({ b: '2', a: '1' })]],
  ['a namesake of another kind', selecting({ a: '1' }), [node('w1'), workload('app', 1)]],
]);

const at = (clusterIP?: string, name?: string) => service({ clusterIP }, name);
rule('immutable-cluster-ip', [
  ['a new address', at('10.0.0.2'), [node('w1'), at('10.0.0.1')], /live one is 10.0.0.1, not 10.0.0.2/],
  ['becoming headless', at('None'), [node('w1'), at('10.0.0.1')], /not None/],
  [
    'an address that is taken',
    at('10.0.0.1'),
    [node('w1'), at('10.0.0.1', 'other')],
    /belongs to the live Service default\/other/,
  ],
  ['no address', at(), [node('w1'), at('10.0.0.1')]],
  ['another spelling', at('FD00:0::A'), [node('w1'), at('fd00::a')]],
  ['two headless Services', at('None'), [node('w1'), at('None', 'other')]],
]);

const dns = (name: string, clusterIP?: string, port = 53) =>
  service({ clusterIP, ports: [{ port }] }, name, { namespace: 'kube-system' });
const withDns = [node('w1'), dns('kube-dns', '10.96.0.10')];
rule('dns-address', [
  [
    'a moved Service',
    dns('kube-dns', '10.43.0.10'),
    withDns,
    /^error:.*at 10.43.0.10, but pods send their queries to 10.96.0.10/,
  ],
  ['a Service of another name', dns('coredns'), withDns, /^warning:.*a new address/],
  ['the live address', dns('kube-dns', '10.96.0.10'), withDns],
  ['an update that names no address', dns('kube-dns'), withDns],
  ['a metrics Service', dns('coredns', undefined, 9153), withDns],
]);

const enforcing = (level: string) =>
  object('v1', 'Namespace', 'default', {}, { labels: { [POD_SECURITY_LABEL]: level } });
const talos = { ...node('w1'), status: { allocatable: { pods: 9 }, nodeInfo: { osImage: 'Talos (v1.11.0)' } } };
const hostPort = workload('app', 1, onPort(80));
rule('pod-security', [
  ['a host port', hostPort, [node('w1'), enforcing('baseline')], /^error:.*baseline, which forbids their hostPort/],
  ['a namespace in the input', [enforcing('restricted'), workload('app', 1, { hostPID: true })], workers(1), /hostPID/],
  ['a plain pod under restricted', workload('app', 1), [node('w1'), enforcing('restricted')], /runAsNonRoot/],
  ['the default of Talos', hostPort, [talos], /^warning:.*Talos by default/],
  ['a namespace that the input opens', [enforcing('privileged'), hostPort], [node('w1'), enforcing('baseline')]],
  ['a plain pod under baseline', workload('app', 1), [node('w1'), enforcing('baseline')]],
]);

const namespaces = (...names: string[]) => names.map((name) => object('v1', 'Namespace', name));
const listing = [node('w1'), ...namespaces('default', 'kube-system')];
const inTools = { ...workload('app', 1), metadata: { name: 'app', namespace: 'tools' } };
rule('missing-namespace', [
  ['one that is nowhere', inTools, listing, /^error: The namespace tools is neither/],
  ['one in the cluster', inTools, [...listing, ...namespaces('tools')]],
  ['one in the input', [...namespaces('tools'), inTools], listing],
  ['a snapshot without namespaces', inTools, workers(1)],
]);

const ours = object('v1', 'Namespace', 'default', {}, { labels: { 'app.kubernetes.io/managed-by': 'kube-addons' } });
rule('tightened-namespace', [
  ['a level for an unlabelled one', enforcing('restricted'), listing, /^warning:.*from privileged to restricted/],
  ['a laxer level', enforcing('baseline'), [node('w1'), enforcing('restricted')]],
  ['a new namespace', enforcing('restricted'), workers(1)],
  ['one that we generated', enforcing('restricted'), [node('w1'), ours]],
]);

const honouring = workload('app', 1, {
  topologySpreadConstraints: [spread('app', undefined, { nodeTaintsPolicy: 'Honor' })],
});
const nearby = (trafficDistribution: string) => object('v1', 'Service', 'app', { spec: { trafficDistribution } });
const budgetPolicy = object('policy/v1', 'PodDisruptionBudget', 'app', {
  spec: { unhealthyPodEvictionPolicy: 'AlwaysAllow' },
});
const running125 = workers(1, { version: 'v1.25.3' });
rule('field-too-new', [
  ['a spread policy', honouring, running125, /^warning: The newest kubelet is 1\.25, and nodeTaintsPolicy needs 1\.26/],
  ['a budget policy', budgetPolicy, running125, /needs 1\.27/],
  [
    'a newer name for a traffic distribution',
    nearby('PreferSameZone'),
    workers(1, { version: 'v1.32.0' }),
    /needs 1\.34/,
  ],
  ['the earlier name', nearby('PreferClose'), workers(1, { version: 'v1.32.0' })],
  ['a cluster in the middle of an upgrade', honouring, [...running125, node('new', { version: 'v1.26.0' })]],
]);

const tolerating = (...tolerations: object[]) =>
  workload('app', 1, { tolerations: tolerations.map((it) => ({ operator: 'Exists', ...it })) });
const byAffinity = (...keys: string[]) =>
  workload('app', 1, {
    affinity: {
      nodeAffinity: {
        [REQUIRED]: { nodeSelectorTerms: keys.map((key) => ({ matchExpressions: [{ key, operator: 'Exists' }] })) },
      },
    },
  });
rule('legacy-role-key', [
  [
    'a node selector',
    workload('app', 1, { nodeSelector: { [LEGACY_ROLE_KEY]: '' } }),
    both,
    /^warning:.*No node here has/,
  ],
  ['an affinity', byAffinity(LEGACY_ROLE_KEY), both, /selects by/],
  ['a toleration', tolerating({ key: LEGACY_ROLE_KEY }), both, /tolerates/],
  ['both tolerations', tolerating({ key: LEGACY_ROLE_KEY }, { key: CONTROL_PLANE_KEY }), both],
  ['either label, of which the API server warns', byAffinity(LEGACY_ROLE_KEY, CONTROL_PLANE_KEY), both, /API server/],
  [
    'either label, where a node needs the old',
    byAffinity(LEGACY_ROLE_KEY, CONTROL_PLANE_KEY),
    [node('old', { labels: { [LEGACY_ROLE_KEY]: '' } })],
  ],
  ['a spread', workload('app', 1, { topologySpreadConstraints: [spread('app', LEGACY_ROLE_KEY)] }), both, /selects by/],
  [
    'a RuntimeClass',
    object('node.k8s.io/v1', 'RuntimeClass', 'vm', { scheduling: { nodeSelector: { [LEGACY_ROLE_KEY]: '' } } }),
    both,
    /selects by/,
  ],
]);

rule('keyless-toleration', [
  ['every taint', tolerating({}), both, /^warning:/],
  ['every taint of one effect', tolerating({ effect: 'NoExecute' }), both, /has no key/],
  ['a key', tolerating({ key: 'a' }), both],
  ['a DaemonSet', daemonSet('app', { tolerations: [{ operator: 'Exists' }] }), both],
]);

const mounting = (...volumeMounts: object[]) => ({ containers: [{ name: 'main', volumeMounts }] });
rule('invalid-pod', [
  ['labels outside the selector', selecting({ app: 'other' }), both, /^error: The pods lack app=other/],
  [
    'a mount without a volume',
    workload('app', 1, mounting({ name: 'data', mountPath: '/a' })),
    both,
    /No volume is named data/,
  ],
  [
    'a mapped port on the host network',
    workload('app', 1, { hostNetwork: true, ...onPort(80, { containerPort: 81 }) }),
    both,
    /must equal/,
  ],
  [
    'a mount of a claim template',
    workload('app', 1, mounting({ name: 'data', mountPath: '/a' }), {
      volumeClaimTemplates: [{ metadata: { name: 'data' } }],
    }),
    both,
  ],
]);

rule('pinned-role-value', [
  ['a node selector', required, both, /^warning: Pins the value/],
  ['an affinity to any value', byAffinity(CONTROL_PLANE_KEY), untainted],
]);

const gke = workers(1, { version: 'v1.34.1-gke.1' });
const critical = workload('app', 1, { priorityClassName: 'system-cluster-critical' });
const scopeSelector = {
  matchExpressions: [{ scopeName: 'PriorityClass', operator: 'In', values: ['system-cluster-critical'] }],
};
rule('system-priority-quota', [
  ['a system class on GKE', critical, gke, /^warning: GKE admits/],
  [
    'one with its quota',
    [critical, object('v1', 'ResourceQuota', 'q', { spec: { hard: { pods: 9 }, scopeSelector } })],
    gke,
  ],
  ['one elsewhere', critical, workers(1)],
]);

rule('moving-host-ports', [
  ['more nodes than replicas', deployment('app', 1, onPort(80)), workers(2), /^warning: Pods on host ports/],
  ['a pod on each node', deployment('app', 2, onPort(80)), workers(2)],
  ['a DaemonSet', daemonSet('app', onPort(80)), workers(2)],
]);

const windows = daemonSet('app', { nodeSelector: { 'kubernetes.io/os': 'windows' } });
rule('selects-no-node', [
  [
    'a label that no node has',
    daemonSet('app', { nodeSelector: { gpu: 'yes', 'kubernetes.io/os': 'linux' } }),
    both,
    /^warning:.*on gpu/,
  ],
  ['the old role key', daemonSet('app', { nodeSelector: { [LEGACY_ROLE_KEY]: '' } }), both, /^error:/],
  ['another operating system', windows, both],
]);

test('a DaemonSet for another operating system passes, with a note', () => {
  expect(check(windows, both)).toMatchObject({
    rules: [],
    outcomes: ['fits 0/0'],
    notes: expect.arrayContaining([expect.stringContaining('platform')]),
  });
});

const k3s = node('s1', { version: 'v1.34.2+k3s1' });
const balancer = (name: string, port = 80, more = {}) =>
  service({ type: 'LoadBalancer', ports: [{ port }], ...more }, name);
const withServiceLb = [k3s, balancer('traefik'), running('svclb-traefik', 's1', onPort(80))];
rule('load-balancer-port', [
  ['the port of a live Service', balancer('app'), withServiceLb, /^error:.*80\/TCP.*Service default\/traefik/],
  ['two new Services', [balancer('a'), balancer('b')], [k3s], /^warning:.*Service default\/a/],
  ['the host port of a workload', [balancer('app', 81), workload('app', 1, onPort(81))], withServiceLb, /StatefulSet/],
  ['an update of the live Service', balancer('traefik'), withServiceLb],
  ['another port', balancer('app', 81), withServiceLb],
  ['another load balancer', balancer('app', 80, { loadBalancerClass: 'example.com/other' }), withServiceLb],
  ['a cluster without ServiceLB', balancer('app'), [k3s, balancer('traefik'), running('other', 's1')]],
  ['another distribution', [balancer('a'), balancer('b')], workers(1)],
]);

const serving = [node('w1'), running('app', 'w1'), service({})];
const relabelled = deployment('app', 1, {}, { template: template('renamed') });
rule('empty-service', [
  [
    'a selector that loses the running pods',
    service({ selector: { app: 'typo' } }),
    serving,
    /^error: It will lose all.*app=typo/,
  ],
  ['pods that leave a live Service', relabelled, serving, /^error: The live Service default\/app will lose/],
  ['a new Service without pods', service({ selector: { app: 'typo' } }, 'new'), serving, /^warning:/],
  ['pods in the input', [service({ selector: { app: 'db' } }, 'db'), workload('db', 1)], serving],
  ['a workload that is scaled to nothing', service({ selector: { app: 'db' } }, 'db'), [...serving, workload('db', 0)]],
  [
    'pods that an operator may start',
    [service({ selector: { app: 'db' } }, 'db'), object('db.example/v1', 'Database', 'db')],
    serving,
  ],
  ['no selector', service({ selector: undefined }, 'manual'), serving],
  ['a snapshot without pods', service({}), workers(1)],
]);

const HELM = {
  labels: { 'app.kubernetes.io/managed-by': 'Helm' },
  annotations: { 'meta.helm.sh/release-name': 'edge', 'meta.helm.sh/release-namespace': 'default' },
};
const helmed = (it: any) => ({ ...it, metadata: { ...it.metadata, ...HELM } });
const edgeClass = object('networking.k8s.io/v1', 'IngressClass', 'edge');
const release = [node('w1'), helmed(edgeClass), helmed(workload('edge', 1))];
rule('helm-owned', [
  [
    'one object of a running release',
    [edgeClass, workload('beside', 1)],
    release,
    /^error:.*default\/edge, which goes on running/,
  ],
  ['a takeover', [edgeClass, workload('edge', 1)], release, /^warning:/],
  ["the chart's own output", release.slice(1), release],
  [
    'objects that have been taken over',
    edgeClass,
    [node('w1'), { ...edgeClass, metadata: { name: 'edge', annotations: HELM.annotations } }],
  ],
]);

const needing = (volume: object) => workload('app', 1, { volumes: [{ name: 'v', ...volume }] });
const needsKey = needing({ secret: { secretName: 'key' } });
const withSecrets = [node('w1'), object('v1', 'Secret', 'other')];
const creator = object('rbac.authorization.k8s.io/v1', 'Role', 'init', {
  rules: [{ resources: ['secrets'], verbs: ['create'] }],
});
const reading = (container: object) => workload('app', 1, { containers: [{ name: 'main', ...container }] });
rule('missing-secret', [
  ['a volume', needsKey, withSecrets, /^error:.*Secret default\/key is neither/],
  ['a projected one', needing({ projected: { sources: [{ secret: { name: 'key' } }] } }), withSecrets, /default\/key/],
  [
    'a variable',
    reading({ env: [{ name: 'A', valueFrom: { secretKeyRef: { name: 'key' } } }] }),
    withSecrets,
    /default\/key/,
  ],
  [
    'one that a Gateway reads',
    [needsKey, object('gateway.networking.k8s.io/v1', 'Gateway', 'g', { spec: { name: 'key' } })],
    withSecrets,
    /default\/key/,
  ],
  ['an optional one', needing({ secret: { secretName: 'key', optional: true } }), withSecrets],
  ['one in the input', [needsKey, object('v1', 'Secret', 'key')], withSecrets],
  [
    'one that a Certificate makes',
    [needsKey, object('cert-manager.io/v1', 'Certificate', 'c', { spec: { secretName: 'key' } })],
    withSecrets,
  ],
  ['one that a Job may make', [needsKey, creator], withSecrets],
  ['a snapshot without Secrets', needsKey, workers(1)],
]);

const needsSettings = reading({ envFrom: [{ configMapRef: { name: 'settings' } }] });
rule('missing-config-map', [
  [
    'a listed namespace',
    needsSettings,
    [node('w1'), object('v1', 'ConfigMap', 'kube-root-ca.crt')],
    /^error:.*default\/settings/,
  ],
  ['a snapshot with only some', needsSettings, [node('w1'), object('v1', 'ConfigMap', 'other')]],
]);

const crd = (kind: string, version = 'v1') =>
  object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', kind, {
    spec: { group: 'a.example', names: { kind }, versions: [{ name: version, served: true }] },
  });
const widget = object('a.example/v1', 'Widget', 'w');
rule('missing-crd', [
  ['another kind', widget, [node('w1'), crd('Gadget')], /^error:.*does not serve Widget in a.example\/v1/],
  ['another version', widget, [node('w1'), crd('Widget', 'v1beta1')], /Widget/],
  ['one in the cluster', widget, [node('w1'), crd('Widget')]],
  ['one in the input', [crd('Widget'), widget], [node('w1'), crd('Gadget')]],
  ['a snapshot without any', widget, workers(1)],
]);

test('one cause is one finding', () => {
  const manifests = ['a', 'b', 'c', 'd'].map((name) => workload(name, 1));
  const { findings } = check(manifests, listing, { namespace: 'tools', ignore: ['missing-namespace:sts/a'] });
  expect(findings).toMatchObject([
    { object: 'StatefulSet tools/b', otherObjects: ['StatefulSet tools/c', 'StatefulSet tools/d'] },
  ]);
});

describe('ignoring a rule for one object', () => {
  const pair = [workload('a', 2), workload('b', 2)];
  const reported = (manifests: object[], ...ignore: string[]) =>
    check(manifests, workers(1), { ignore }).findings.map((it) => it.object);
  const annotated = (rules: string) => ({
    ...pair[0],
    metadata: { name: 'a', annotations: { 'kube-addons/ignore': rules } },
  });

  test.each(['single-node:StatefulSet/a', 'single-node:sts/default/a'])('by %s', (entry) => {
    expect(reported(pair, entry)).toEqual(['StatefulSet default/b']);
  });

  test('by annotation', () => {
    expect(reported([annotated('pod-security, Single-Node'), pair[1]])).toEqual(['StatefulSet default/b']);
    expect(() => reported([annotated('single-nodes')])).toThrow(/kube-addons\/ignore.*Did you mean single-node/);
  });

  test('says when no object has that name', () => {
    expect(check(pair, workers(1), { ignore: ['single-node:sts/other/a'] })).toMatchObject({
      rules: ['single-node', 'single-node'],
      notes: expect.arrayContaining([expect.stringContaining('Nothing was ignored')]),
    });
    expect(() => reported(pair, 'single-node:a')).toThrow('names no object');
  });
});

describe('options', () => {
  test('warnings pass unless strict', () => {
    expect(check(workload('app', 2), workers(1))).toMatchObject({ passed: true, rules: ['single-node'] });
    expect(check(workload('app', 2), workers(1), { strict: true }).passed).toBe(false);
  });

  test('an ignored rule has no findings, and the verdict stays', () => {
    const report = check(workload('app', 1), [controlPlane('cp1')], { ignore: ['untolerated-taint'] });
    expect(report).toMatchObject({ passed: true, rules: [], outcomes: ['does-not-fit 0/1'] });
    expect(report.notes).toContain('Ignored as asked: the error untolerated-taint, on StatefulSet default/app.');
    expect(() => check(workload('app', 1), workers(1), { ignore: ['taint'] })).toThrow('taint is not a rule');
  });
});

test('pods deep in a custom resource do not pass unseen', () => {
  const spec = { workerGroups: [{ template: { spec: { containers: [{ name: 'main' }] } } }] };
  const manifests = [workload('app', 1), object('ray.example/v1', 'RayCluster', 'ray', { spec })];
  expect(check(manifests, workers(1))).toMatchObject({
    passed: false,
    findings: [{ rule: 'not-modelled', object: 'RayCluster default/ray' }],
  });
  expect(check(manifests, workers(1), { ignore: ['not-modelled'] })).toMatchObject({
    passed: true,
    notes: expect.arrayContaining([expect.stringContaining('not-modelled, on RayCluster default/ray')]),
  });
  const policy = { rules: [{ pattern: spec.workerGroups[0]?.template }] };
  expect(check(object('policy.example/v1', 'Policy', 'a', { spec: policy }), workers(1)).passed).toBe(true);
});

test('a selector of the old key is sent to migrate only where nodes have moved on', () => {
  const old = workload('app', 1, { nodeSelector: { [LEGACY_ROLE_KEY]: '' } });
  expect(check(old, [controlPlane('cp1')]).findings[0]).toMatchObject({
    rule: 'node-selector',
    remedy: expect.stringContaining('kube-addons migrate'),
  });
  expect(check(old, workers(1)).findings[0]?.remedy).toContain('label the nodes');
});
