// Random cases for volumes, quotas and rollouts. Each has a namespace and nodes of its own.
import { HOSTNAME_LABEL, ZONE_LABEL } from '../../../src/kube/well-known';
import type { Random } from '../../check/random';
import { apart, object, REQUIRED, spread, term } from '../../check/support';
import { nodeObject } from '../harness';

export interface Case {
  name: string;
  /** What exists before the check. */
  cluster: any[];
  manifests: any[];
}

export const PROVISIONER = 'disk.example/test';

const plain = <T>(value: T): T => JSON.parse(JSON.stringify(value));
const namespace = (name: string) => object('v1', 'Namespace', name);
const nodeOf = (name: string, index: number, cpu: string, zone = 'a') =>
  nodeObject({ name: `${name}-n${index}`, labels: { island: name, [ZONE_LABEL]: zone }, allocatable: { cpu } });

export const nodeAffinityTo = (key: string, value: string) => ({
  required: { nodeSelectorTerms: [{ matchExpressions: [{ key, operator: 'In', values: [value] }] }] },
});

function workload(
  kind: string,
  island: string,
  app: string,
  replicas: number,
  container: object,
  pod: any = {},
  spec = {},
) {
  const template = {
    metadata: { labels: { app } },
    spec: {
      ...pod,
      terminationGracePeriodSeconds: 0,
      nodeSelector: { island, ...pod.nodeSelector },
      containers: [{ name: 'main', image: 'example.invalid/none:1', ...container }],
    },
  };
  return object(
    'apps/v1',
    kind,
    app,
    { spec: { replicas, selector: { matchLabels: { app } }, template, ...spec } },
    { namespace: island },
  );
}

export function volumeCase(name: string, random: Random): Case {
  const nodes = [0, 1, 2].map((index) => nodeOf(name, index, random.pick('1', '2', '4'), random.pick('a', 'b')));
  const provisioner = random.pick(PROVISIONER, 'kubernetes.io/no-provisioner', 'kubernetes.io/no-provisioner');
  const storageClass = object('storage.k8s.io/v1', 'StorageClass', name, {
    provisioner,
    volumeBindingMode: random.pick('WaitForFirstConsumer', 'WaitForFirstConsumer', 'Immediate'),
    allowedTopologies: random.maybe(30, () => [{ matchLabelExpressions: [{ key: ZONE_LABEL, values: ['a'] }] }]),
  });
  const isShared = random.below(100) < 35;
  const accessModes = [isShared ? random.pick('ReadWriteOnce', 'ReadWriteMany', 'ReadWriteOncePod') : 'ReadWriteOnce'];
  const place = random.pick(
    () => nodeAffinityTo(HOSTNAME_LABEL, `${name}-n${random.below(3)}`),
    () => nodeAffinityTo(HOSTNAME_LABEL, `${name}-n${random.below(3)}`),
    () => nodeAffinityTo(ZONE_LABEL, random.pick('a', 'b')),
    () => undefined,
  );
  const volumes = Array.from({ length: random.below(5) }, (_, index) =>
    object('v1', 'PersistentVolume', `${name}-v${index}`, {
      spec: {
        storageClassName: name,
        accessModes,
        capacity: { storage: random.pick('1Gi', '5Gi', '5Gi', '5Gi') },
        csi: { driver: 'disk.example', volumeHandle: `${name}-${index}` },
        nodeAffinity: place(),
      },
    }),
  );
  const spec = { accessModes, storageClassName: name, resources: { requests: { storage: '2Gi' } } };
  const claim = (claimName: string, more = {}) =>
    object('v1', 'PersistentVolumeClaim', claimName, { spec: { ...spec, ...more } }, { namespace: name });
  const bound = volumes
    .filter((it) => it.spec.capacity.storage === '5Gi')
    .slice(0, random.pick(0, 0, 1, isShared ? 1 : 2))
    .map((it, index) => claim(isShared ? 'data' : `data-app-${index}`, { volumeName: it.metadata.name }));

  const container = { resources: { requests: { cpu: '1' } } };
  const pod = {
    nodeSelector: random.maybe(25, () => ({ [ZONE_LABEL]: 'b' })),
    ...random.maybe(25, () => apart(term('app'))),
  };
  const replicas = 1 + random.below(isShared ? 2 : 3);
  const manifests = isShared
    ? [
        ...(bound.length === 0 && random.below(100) < 90 ? [claim('data')] : []),
        workload('Deployment', name, 'app', replicas, container, {
          ...pod,
          volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }],
        }),
      ]
    : [
        workload('StatefulSet', name, 'app', replicas, container, pod, {
          podManagementPolicy: random.pick('Parallel', 'OrderedReady'),
          volumeClaimTemplates: [{ metadata: { name: 'data' }, spec }],
        }),
      ];
  return plain({ name, cluster: [namespace(name), ...nodes, storageClass, ...volumes, ...bound], manifests });
}

export function quotaCase(name: string, random: Random): Case {
  const inNamespace = (kind: string, spec: object) => object('v1', kind, 'it', { spec }, { namespace: name });
  const scope = random.maybe(30, () => random.pick('BestEffort', 'NotBestEffort', 'Terminating', 'NotTerminating'));
  const compute = {
    [random.pick('cpu', 'requests.cpu')]: random.maybe(50, () => random.pick('500m', '1', '3')),
    'limits.memory': random.maybe(35, () => random.pick('512Mi', '2G')),
  };
  const hard = { pods: random.pick('2', '4', '9', '9'), ...(scope !== 'BestEffort' && compute) };
  const defaults = { limits: [{ type: 'Container', default: { cpu: '300m', memory: '128Mi' } }] };
  const full = { requests: { cpu: '100m' }, limits: { memory: '128Mi' } };
  const resources = () =>
    random.pick<object>({}, { requests: { cpu: '250m' } }, { limits: { cpu: '400m', memory: '256Mi' } }, full, full);
  const running = {
    nodeName: `${name}-n0`,
    containers: [{ name: 'main', image: 'example.invalid/none:1', resources: full }],
  };
  const cluster = [
    namespace(name),
    nodeOf(name, 0, '64'),
    random.maybe(50, () => inNamespace('Pod', running)),
    random.maybe(30, () => inNamespace('LimitRange', defaults)),
    inNamespace('ResourceQuota', { hard, scopes: scope && [scope] }),
  ];
  const manifests = random.some(2, (index) =>
    workload('Deployment', name, `app${index}`, 1 + random.below(3), { resources: resources() }),
  );
  return plain({ name, cluster: cluster.filter(Boolean), manifests });
}

/** Its manifest is the second revision of the Deployment in `first`. */
export function rolloutCase(name: string, random: Random): Case & { first: any; isAlike: boolean } {
  const nodes = Array.from({ length: random.pick(2, 2, 3) }, (_, index) =>
    nodeOf(name, index, random.pick('1', '2', '3', '6')),
  );
  const perRevision = { matchLabelKeys: ['pod-template-hash'] };
  const pod = random.pick<object>(
    {},
    { topologySpreadConstraints: [spread('app')] },
    { topologySpreadConstraints: [spread('app', undefined, perRevision)] },
    { topologySpreadConstraints: [spread('app', undefined, perRevision)] },
    {
      affinity: {
        podAntiAffinity: { [REQUIRED]: [term('app', undefined, random.pick({}, perRevision, perRevision))] },
      },
    },
  );
  const [maxSurge, maxUnavailable] = random.pick([1, 0], [1, 0], [1, 0], [2, 0], [1, 1], [0, 1]);
  const replicas = random.pick(2, 2, 3);
  const revision = (image: string, cpu: string) =>
    workload('Deployment', name, 'app', replicas, { image, resources: { requests: { cpu } } }, pod, {
      strategy: { rollingUpdate: { maxSurge, maxUnavailable } },
    });
  const cpu = random.pick('1', '1', '1', '2');
  const quota = random.maybe(15, () =>
    object('v1', 'ResourceQuota', 'it', { spec: { hard: { pods: replicas + random.below(2) } } }, { namespace: name }),
  );
  return plain({
    name,
    cluster: [namespace(name), ...nodes, ...(quota ? [quota] : [])],
    first: revision('example.invalid/none:1', '1'),
    manifests: [revision('example.invalid/none:2', cpu)],
    isAlike: cpu === '1',
  });
}
