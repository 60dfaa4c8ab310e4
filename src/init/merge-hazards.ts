import { valueAt } from '../kube/json';
import { hostPortsOf, podTemplateOf } from '../kube/pod-spec';
import type { KubeObject, PodSpec } from '../kube/types';
import { add, type Carry, CONTAINER, type Draft, type Operation, POD, remove, replace } from './draft';
import type { LiveDns, LiveWorkload } from './live-dns';
import { titleOf } from './snapshot';

// A field-by-field comparison sees only what ours lacks. These are the fields of ours that would do harm beside
// the live ones, which an apply leaves in place.

// Each takes exactly one kind of action.
const HANDLERS = [
  { path: ['livenessProbe'], ours: 'httpGet' },
  { path: ['readinessProbe'], ours: 'httpGet' },
  { path: ['lifecycle', 'preStop'], ours: 'sleep' },
];

function otherHandlers({ container }: LiveWorkload, ours: PodSpec): Operation[] {
  return HANDLERS.flatMap(({ path, ours: action }) => {
    const live = valueAt(container, path);
    const clashes = live && !valueAt(live, [action]) && valueAt(ours.containers[0], path);
    return clashes ? [replace([...CONTAINER, ...path], live)] : [];
  });
}

/** A limit that was never there could kill DNS in a large cluster. */
function noMemoryLimit({ container }: LiveWorkload, ours: PodSpec): Operation[] {
  if (container.resources?.limits?.memory !== undefined) return [];
  const indexIn = (env = container.env) => env?.findIndex(({ name }) => name === 'GOMEMLIMIT') ?? -1;
  const heapLimit = indexIn() < 0 ? [remove([...CONTAINER, 'env', indexIn(ours.containers[0]?.env)])] : [];
  return [remove([...CONTAINER, 'resources', 'limits', 'memory']), ...heapLimit];
}

function userOf(dns: LiveDns, ours: PodSpec, { notCarried }: Draft): Operation[] {
  const { pod, container } = dns;
  const { runAsUser, runAsNonRoot, privileged } = { ...pod.securityContext, ...container.securityContext };
  // On the host network, the API server refuses the sysctl that lets other users bind port 53.
  // Other containers were not built to run as our user.
  const hasSidecars = pod.containers.length + (pod.initContainers?.length ?? 0) > 1;
  if (runAsUser === 0 || privileged || pod.hostNetwork || (hasSidecars && !pod.securityContext?.runAsNonRoot)) {
    return [
      replace([...POD, 'securityContext'], pod.securityContext ?? {}),
      replace([...CONTAINER, 'securityContext'], container.securityContext ?? {}),
    ];
  }
  if (runAsUser !== undefined || runAsNonRoot) return [];
  notCarried.push(
    `${titleOf(dns.object)} takes our user, ${ours.securityContext?.runAsUser}, in place of the image's. It must be able to read what you mount.`,
  );
  return [];
}

/** A new pod cannot start beside an old one that holds its host ports. */
function roomForRollout({ pod, object }: LiveDns): Operation[] {
  const strategy = object.kind === 'Deployment' ? 'strategy' : 'updateStrategy';
  return hostPortsOf(pod).length > 0
    ? [replace(['spec', strategy, 'rollingUpdate'], { maxSurge: 0, maxUnavailable: 1 })]
    : [];
}

export function avoidMergeHazards(roles: Record<string, KubeObject>, dns: LiveDns, draft: Draft): Carry[] {
  const carries: Carry[] = [];
  const carry = (role: string, what: string, operations: Operation[]) =>
    operations.length > 0 && carries.push({ role, what, operations });

  for (const [role, live] of Object.entries({ workload: dns, autoscaler: dns.autoscaler })) {
    const ours = roles[role] && podTemplateOf(roles[role])?.spec;
    if (!live || !ours) continue;
    carry(role, `the probes and hooks of ${titleOf(live.object)}`, otherHandlers(live, ours));
    carry(role, `the unlimited memory of ${titleOf(live.object)}`, noMemoryLimit(live, ours));
    if (role === 'workload') {
      carry(role, `the user of ${titleOf(dns.object)}`, userOf(dns, ours, draft));
      carry(role, `the rollout of ${titleOf(dns.object)}`, roomForRollout(dns));
    } else if (live.object.metadata.name === roles[role]?.metadata.name) {
      // The selector cannot change, and is refused without the labels that it selects.
      const { selector } = live.object.spec;
      const labels = Object.entries(selector.matchLabels ?? {}).filter(
        ([key, value]) => valueAt(roles[role], ['spec', 'template', 'metadata', 'labels', key]) !== value,
      );
      carry(role, `the selector of ${titleOf(live.object)}`, [
        ...labels.map(([key, value]) => add(['spec', 'template', 'metadata', 'labels', key], value)),
        replace(['spec', 'selector'], selector),
      ]);
    }
  }

  const minAvailable = dns.budgets[0]?.spec.minAvailable;
  if (roles.disruptionBudget && minAvailable !== undefined) {
    carry('disruptionBudget', "the budget's minAvailable", [
      remove(['spec', 'maxUnavailable']),
      add(['spec', 'minAvailable'], minAvailable),
    ]);
  }
  return carries;
}
