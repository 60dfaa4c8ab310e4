import { checkManifests, type CheckOptions } from '../../src/check';
import { CONTROL_PLANE_KEY, EXCLUDE_FROM_LOAD_BALANCERS_LABEL, HOSTNAME_LABEL } from '../../src/kube/well-known';

export const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
export const CONTROL_PLANE_TAINT = { key: CONTROL_PLANE_KEY, effect: 'NoSchedule' };
export const TOLERATES_CONTROL_PLANE = { tolerations: [{ key: CONTROL_PLANE_KEY, operator: 'Exists' }] };

export function node(name: string, { labels = {}, allocatable = {}, version = 'v1.34.1', ...spec }: any = {}) {
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name, labels: { [HOSTNAME_LABEL]: name, 'kubernetes.io/os': 'linux', ...labels } },
    spec,
    status: {
      allocatable: { cpu: '2', memory: '4Gi', pods: '110', ...allocatable },
      nodeInfo: { kubeletVersion: version },
    },
  };
}

/** As kubeadm makes it. */
export function controlPlane(name: string, { labels = {}, ...rest }: any = {}) {
  const roles = { [CONTROL_PLANE_KEY]: '', [EXCLUDE_FROM_LOAD_BALANCERS_LABEL]: '' };
  return node(name, { labels: { ...roles, ...labels }, taints: [CONTROL_PLANE_TAINT], ...rest });
}

export const workers = (count: number, options?: object) =>
  Array.from({ length: count }, (_, index) => node(`w${index + 1}`, options));

export const object = (
  apiVersion: string,
  kind: string,
  name: string,
  fields: object = {},
  metadata: object = {},
): any => ({
  apiVersion,
  kind,
  metadata: { name, ...metadata },
  ...fields,
});

export const requesting = (requests: object) => ({ containers: [{ name: 'main', resources: { requests } }] });
export const onPort = (hostPort: number, more = {}) => ({
  containers: [{ name: 'main', ports: [{ containerPort: hostPort, hostPort, ...more }] }],
});
export const term = (app: string, topologyKey = HOSTNAME_LABEL, more = {}) => ({
  topologyKey,
  labelSelector: { matchLabels: { app } },
  ...more,
});
export const spread = (app: string, topologyKey = HOSTNAME_LABEL, more = {}) =>
  term(app, topologyKey, { maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule', ...more });
export const near = (...terms: object[]) => ({ affinity: { podAffinity: { [REQUIRED]: terms } } });
export const apart = (...terms: object[]) => ({ affinity: { podAntiAffinity: { [REQUIRED]: terms } } });

export const template = (app: string, pod: object = {}) => ({
  metadata: { labels: { app } },
  spec: { containers: [{ name: 'main' }], ...pod },
});

/** A StatefulSet, about which no rollout rule has anything to say. */
export function workload(
  name: string,
  replicas: number | undefined,
  pod: object = {},
  { kind = 'StatefulSet', ...spec }: any = {},
) {
  return object('apps/v1', kind, name, {
    spec: { replicas, selector: { matchLabels: { app: name } }, template: template(name, pod), ...spec },
  });
}
export const deployment = (name: string, replicas?: number, pod = {}, spec = {}) =>
  workload(name, replicas, pod, { kind: 'Deployment', ...spec });
export const daemonSet = (name: string, pod = {}, spec = {}) =>
  workload(name, undefined, pod, { kind: 'DaemonSet', ...spec });

/** A pod of the snapshot, which belongs to the Deployment named like its app. */
export function running(
  app: string,
  nodeName: string | undefined,
  pod: object = {},
  { status, ...metadata }: any = {},
) {
  return object(
    'v1',
    'Pod',
    `${app}-${nodeName}`,
    { spec: { ...template(app, pod).spec, nodeName }, status },
    {
      namespace: 'default',
      labels: { app, 'pod-template-hash': 'abc12' },
      ownerReferences: [{ kind: 'ReplicaSet', name: `${app}-abc12`, controller: true }],
      ...metadata,
    },
  );
}

export function check(manifests: object | object[], snapshot: object[], options?: CheckOptions) {
  const report = checkManifests([manifests].flat(), snapshot, options);
  return {
    ...report,
    first: report.workloads[0]!,
    rules: report.findings.map(({ rule }) => rule),
    /** As in `fits 2/2`. */
    outcomes: report.workloads.map(({ verdict, schedulable, replicas }) => `${verdict} ${schedulable}/${replicas}`),
  };
}
