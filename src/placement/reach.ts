import { ROLE_LABELS } from '../distributions/table';
import { matchesSelector, meetsRequirement } from '../kube/selectors';
import type { Labels, Requirement } from '../kube/types';
import { CONTROL_PLANE_KEY, HOSTNAME_LABEL, LEGACY_ROLE_KEY } from '../kube/well-known';
import type { Scheduling } from './apply';
import { type Cluster, distributionOf, roleLabelOf } from './cluster';

// What a pod's own fields say about where it can run, without a look at any node.

/** The alternatives that a node can meet to take the pod: each required term, joined with the node selector. */
export function nodeConditions(pod: Scheduling): Requirement[][] {
  const selected = Object.entries(pod.nodeSelector ?? {}).map(([key, value]) => ({
    key,
    operator: 'In',
    values: [value],
  }));
  const terms = pod.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  return terms.length === 0 ? [selected] : terms.map((term) => [...selected, ...(term.matchExpressions ?? [])]);
}

const namesRole = ({ key }: Requirement): boolean => ROLE_LABELS.includes(key);
const demandsRole = (it: Requirement): boolean => namesRole(it) && ['Exists', 'In'].includes(it.operator);
const excludesRole = (it: Requirement): boolean => namesRole(it) && it.operator === 'DoesNotExist';

export function onlyOnControlPlane(pod: Scheduling): boolean {
  return nodeConditions(pod).every((conditions) => conditions.some(demandsRole));
}

export function neverOnControlPlane(pod: Scheduling): boolean {
  return nodeConditions(pod).every((conditions) => conditions.some(excludesRole));
}

export function toleratesControlPlane(pod: Scheduling): boolean {
  return !!pod.tolerations?.some(({ key }) => !key || key === CONTROL_PLANE_KEY || key === LEGACY_ROLE_KEY);
}

export function mayRunOnControlPlane(pod: Scheduling, cluster: Cluster): boolean {
  if (!roleLabelOf(cluster) || neverOnControlPlane(pod)) return false;
  return toleratesControlPlane(pod) || onlyOnControlPlane(pod) || !!distributionOf(cluster).untainted;
}

/** A label on which the pod's conditions contradict each other, if that rules out every node. */
export function contradictedLabel(pod: Scheduling): string | undefined {
  const keys = nodeConditions(pod).map(
    (conditions) =>
      conditions.find(({ key, operator, values }) => {
        const others = conditions.filter((other) => other.key === key);
        if (operator === 'In')
          return !values?.some((value) => others.every((it) => meetsRequirement({ [key]: value }, it)));
        return operator === 'Exists' && others.some((other) => other.operator === 'DoesNotExist');
      })?.key,
  );
  return keys.every(Boolean) ? keys[0] : undefined;
}

/** Whether the pod's anti-affinity keeps a second replica off its node. */
export function repelsOwnReplicas(pod: Scheduling, podLabels: Labels): boolean {
  return !!pod.affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.some(
    (term) => !term.matchLabelKeys?.includes('pod-template-hash') && matchesSelector(podLabels, term.labelSelector),
  );
}

/** Whether a hard spread counts nodes that the pod cannot use, which can hold it to one replica on each node. */
export function countsTaintedNodes(pod: Scheduling): boolean {
  return !!pod.topologySpreadConstraints?.some(
    (it) =>
      it.topologyKey === HOSTNAME_LABEL && it.whenUnsatisfiable === 'DoNotSchedule' && it.nodeTaintsPolicy !== 'Honor',
  );
}
