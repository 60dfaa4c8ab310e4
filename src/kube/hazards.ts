// What is wrong with a pod whatever the nodes are. `synth` names these for our add-ons, and `check` for anyone's pods.
import type { Path } from './json';
import { nodeConditions, preferredNodeTerms } from './predicates';
import { matchesSelector } from './selectors';
import type { Labels, LabelSelector, PodSpec, Scheduling } from './types';
import { CONTROL_PLANE_KEY, LEGACY_ROLE_KEY } from './well-known';

export interface Hazard {
  /** Below the pod's spec. */
  field: Path;
  /** A sentence whose subject is the pod or its field, without the capital. */
  cause: string;
}

export interface Mistake extends Hazard {
  remedy: string;
  /** The name of the container port, if it is about one. */
  portName?: string;
}

const fieldOfLabel = (pod: Scheduling, key: string): Path =>
  pod.nodeSelector?.[key] === undefined ? ['affinity', 'nodeAffinity'] : ['nodeSelector', key];

/** The API server warns of the old key wherever it chooses nodes, even beside the new one. */
export function legacyRoleLabel(pod: Scheduling): Hazard | undefined {
  const preferred = preferredNodeTerms(pod).flatMap(({ preference }) => preference.matchExpressions ?? []);
  const cause = `selects by ${LEGACY_ROLE_KEY}, a label that most clusters no longer set.`;
  if ([...nodeConditions(pod).flat(), ...preferred].some(({ key }) => key === LEGACY_ROLE_KEY)) {
    return { field: fieldOfLabel(pod, LEGACY_ROLE_KEY), cause };
  }
  const spread = pod.topologySpreadConstraints?.findIndex(({ topologyKey }) => topologyKey === LEGACY_ROLE_KEY) ?? -1;
  return spread < 0 ? undefined : { field: ['topologySpreadConstraints', spread], cause };
}

export function pinnedRoleValue(pod: Scheduling): Hazard | undefined {
  const pins = nodeConditions(pod)
    .flat()
    .filter(({ key, operator }) => key === CONTROL_PLANE_KEY && operator.endsWith('In'));
  const values = pins.flatMap((it) => it.values ?? []);
  if (pins.length === 0 || (values.includes('') && values.includes('true'))) return undefined;
  return {
    field: fieldOfLabel(pod, CONTROL_PLANE_KEY),
    cause: `pins the value of ${CONTROL_PLANE_KEY}, which is "" on some clusters and "true" on others.`,
  };
}

export function keylessToleration({ tolerations }: Scheduling): Hazard | undefined {
  const index = tolerations?.findIndex(({ key, effect }) => !key && effect !== 'PreferNoSchedule') ?? -1;
  const cause = 'a toleration has no key, so the pods would stay on cordoned and unreachable nodes.';
  return index < 0 ? undefined : { field: ['tolerations', index], cause };
}

/** Holds on GKE alone. */
export function systemPriorityQuota({ priorityClassName: name }: Scheduling, namespace: string): Hazard | undefined {
  if (!name?.startsWith('system-') || namespace === 'kube-system') return undefined;
  const cause = `GKE admits ${name} pods outside kube-system only under a ResourceQuota for that class.`;
  return { field: ['priorityClassName'], cause };
}

function* portMistakes({ containers, hostNetwork }: PodSpec): Generator<Mistake> {
  const users = new Map<string, string>();
  for (const [index, container] of containers.entries()) {
    for (const { name, containerPort, hostPort, hostIP, protocol } of container.ports ?? []) {
      const place = { field: ['containers', index, 'ports'], portName: name };
      const port = hostPort || (hostNetwork && containerPort);
      if (!port) continue;
      const claim = `host port ${hostIP ? `${hostIP}:` : ''}${port}/${protocol || 'TCP'}`;
      const user = name ?? container.name;
      if (users.has(claim)) {
        yield {
          ...place,
          cause: `${user} and ${users.get(claim)} both use ${claim}.`,
          remedy: 'Change one of the two ports.',
        };
      }
      users.set(claim, user);
      if (hostNetwork && port !== containerPort) {
        const cause = `on the host network, hostPort ${port} must equal containerPort ${containerPort}.`;
        yield { ...place, cause, remedy: 'Change one.' };
      }
    }
  }
}

function* volumeMistakes(pod: PodSpec, claimNames: readonly string[]): Generator<Mistake> {
  const names = (pod.volumes ?? []).map(({ name }) => name);
  for (const name of names.filter((it, index) => names.indexOf(it) < index)) {
    yield { field: ['volumes'], cause: `the pod already has a volume named ${name}.`, remedy: 'Choose another name.' };
  }
  for (const list of ['initContainers', 'containers'] as const) {
    for (const [position, { volumeMounts = [] }] of (pod[list] ?? []).entries()) {
      const field = [list, position, 'volumeMounts'];
      for (const [index, { name, mountPath }] of volumeMounts.entries()) {
        if (![...names, ...claimNames].includes(name)) {
          yield { field, cause: `no volume is named ${name}.`, remedy: 'Add it to volumes.' };
        }
        if (volumeMounts.findIndex((other) => other.mountPath === mountPath) < index) {
          yield { field, cause: `something is already mounted at ${mountPath}.`, remedy: 'Choose another path.' };
        }
      }
    }
  }
}

/** What the API server or the kubelet refuses in a pod. `claimNames` are the volumes that a StatefulSet adds. */
export function podMistakes(
  pod: PodSpec,
  labels: Labels,
  selector?: LabelSelector,
  claimNames: string[] = [],
): Mistake[] {
  const mistakes = [...portMistakes(pod), ...volumeMistakes(pod, claimNames)];
  const sysctl = pod.securityContext?.sysctls?.find(({ name }) => name.startsWith('net.'));
  if (pod.hostNetwork && sysctl) {
    const cause = `the sysctl ${sysctl.name} is refused on the host network.`;
    mistakes.push({ field: ['securityContext', 'sysctls'], cause, remedy: 'Remove one of the two.' });
  }
  if (selector && !matchesSelector(labels, selector)) {
    const lacking = Object.entries(selector.matchLabels ?? {}).filter(([key, value]) => labels[key] !== value);
    const cause = `the pods lack ${lacking.map((it) => it.join('=')).join(', ') || 'a label'}, which their selector needs.`;
    mistakes.push({ field: [], cause, remedy: 'Add it to their labels.' });
  }
  return mistakes;
}

/** Holds for a Deployment on host ports that can use more nodes than it has replicas. */
export const MOVING_HOST_PORTS =
  'pods on host ports can land on any node, so the addresses that clients must use change when a pod moves.';
