import { supports } from '../distributions/features';
import { plainCopy, unlessEmpty } from '../kube/json';
import type { Affinity, LabelSelector, Scheduling, Toleration, TopologySpreadConstraint } from '../kube/types';
import {
  CONTROL_PLANE_KEY,
  CRITICAL_ADDONS_KEY,
  HOSTNAME_LABEL,
  LEGACY_ROLE_KEY,
  REVISION_LABEL,
  UNINITIALIZED_KEY,
  ZONE_LABEL,
} from '../kube/well-known';
import { type Cluster, distributionOf, roleLabelOf } from './cluster';
import { mergeAffinity, mergeTolerations } from './merge';
import { optsIn, type Placement } from './schema';

/** The pods that are spread apart from each other. */
export interface Replicas {
  /** The kind of their owner. */
  kind: string;
  selector: LabelSelector;
}

export function controlPlaneTaintKeys(cluster: Cluster): string[] {
  return [CONTROL_PLANE_KEY, LEGACY_ROLE_KEY, CRITICAL_ADDONS_KEY, ...(distributionOf(cluster).extraTaints ?? [])];
}

// By key alone: values and effects differ from cluster to cluster.
function tolerationsOf(placement: Placement, cluster: Cluster): Toleration[] {
  const keys = [
    ...(optsIn(placement) ? controlPlaneTaintKeys(cluster) : []),
    ...(placement.tolerateUninitialized ? [UNINITIALIZED_KEY] : []),
  ];
  return [...keys.map((key) => ({ key, operator: 'Exists' })), ...(placement.tolerations ?? [])];
}

// Affinity rather than a node selector, because the label's value is "" on some clusters and "true" on others.
function roleAffinity({ controlPlane }: Placement, cluster: Cluster): Affinity | undefined {
  const key = roleLabelOf(cluster);
  if (!key) return undefined;
  const term = { matchExpressions: [{ key, operator: controlPlane === 'avoid' ? 'DoesNotExist' : 'Exists' }] };
  if (controlPlane === 'prefer') {
    return { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, preference: term }] } };
  }
  if (controlPlane !== 'require' && controlPlane !== 'avoid') return undefined;
  return { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [term] } } };
}

function nodeSpread(isHard: boolean, { kind, selector }: Replicas, cluster: Cluster): TopologySpreadConstraint {
  const has = (feature: Parameters<typeof supports>[1]): boolean => supports(cluster.kubernetesVersion, feature);
  return {
    maxSkew: 1,
    topologyKey: HOSTNAME_LABEL,
    whenUnsatisfiable: isHard ? 'DoNotSchedule' : 'ScheduleAnyway',
    labelSelector: selector,
    // Otherwise a node that the pods cannot use counts as an empty one, and holds the others back.
    nodeTaintsPolicy: has('spreadNodeTaintsPolicy') ? 'Honor' : undefined,
    // Otherwise the pods that a rollout is about to remove count too, and the new ones end up together.
    matchLabelKeys: kind === 'Deployment' && has('spreadMatchLabelKeys') ? [REVISION_LABEL] : undefined,
  };
}

// Not a second spread constraint: on nodes without a zone label, the scheduler would then ignore both.
function zoneAntiAffinity({ selector }: Replicas): Affinity {
  const podAffinityTerm = { topologyKey: ZONE_LABEL, labelSelector: selector };
  return { podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 50, podAffinityTerm }] } };
}

/**
 * A copy of the pod with the placement added to what it has. Applying the same placement again changes nothing.
 * Spread needs `replicas`, and is left out for a DaemonSet or where the pod already has a spread over nodes.
 */
export function applyPlacement<Pod extends Scheduling>(
  pod: Pod,
  placement: Placement,
  cluster: Cluster,
  replicas?: Replicas,
): Pod {
  const { spread = 'none' } = placement;
  const constraints = pod.topologySpreadConstraints ?? [];
  const addsSpread =
    spread !== 'none' &&
    replicas !== undefined &&
    replicas.kind !== 'DaemonSet' &&
    !constraints.some(({ topologyKey }) => topologyKey === HOSTNAME_LABEL);

  const affinities = [
    placement.affinity,
    roleAffinity(placement, cluster),
    addsSpread ? zoneAntiAffinity(replicas) : undefined,
  ];
  return plainCopy({
    ...pod,
    priorityClassName: placement.priorityClassName ?? pod.priorityClassName,
    nodeSelector: unlessEmpty({ ...pod.nodeSelector, ...placement.nodeSelector }) ?? pod.nodeSelector,
    tolerations: mergeTolerations(pod.tolerations, tolerationsOf(placement, cluster)) ?? pod.tolerations,
    affinity: affinities.reduce(mergeAffinity, pod.affinity),
    topologySpreadConstraints: addsSpread
      ? [...constraints, nodeSpread(spread === 'require', replicas, cluster)]
      : pod.topologySpreadConstraints,
  });
}
