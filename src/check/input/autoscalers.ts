// The replica counts that autoscalers will set, whatever a manifest says.
import { readAutoscalerPolicy } from '../../kube/autoscaler-policy';
import { valueAt } from '../../kube/json';
import { podTemplateOf } from '../../kube/pod-spec';
import { parseQuantity, toUnits } from '../../kube/quantity';
import { matchesSelector } from '../../kube/selectors';
import type { ObjectOf } from '../../kube/shapes';
import type { KubeObject } from '../../kube/types';
import { type Entry, fieldOf, type Inventory } from './inventory';
import { keyOf } from './owners';

/** Reads the `--name=value` flags of a workload that has not been validated. */
export function flagsOf(object: KubeObject): (name: string) => string | undefined {
  const containers: unknown[] = [podTemplateOf(object)?.spec.containers].flat();
  const words = containers.flatMap((it) => [valueAt(it, ['command']), valueAt(it, ['args'])].flat()).map(String);
  return (name) => words.find((word) => word.startsWith(`--${name}=`))?.slice(name.length + 3);
}

function ladderStep(ladder: [number, number][], amount: number): number {
  const sorted = ladder.toSorted(([a], [b]) => a - b);
  return (sorted.findLast(([from]) => from <= amount) ?? sorted[0])?.[1] ?? 0;
}

/** What a cluster-proportional autoscaler asks for on the snapshot's nodes. One with a bad policy asks for nothing. */
function proportionalCount(flag: (name: string) => string | undefined, namespace: string, inventory: Inventory) {
  const configMap = inventory.findApplied('/ConfigMap', namespace, flag('configmap') ?? '');
  const data = configMap && fieldOf<Record<string, string>>(configMap, 'data');
  const { linear, ladder } = readAutoscalerPolicy(data, flag('default-params'));
  const policy = ladder ?? linear;
  if (!policy) return undefined;

  const pairs = flag('nodelabels')?.split(',') ?? [];
  const selector = { matchLabels: Object.fromEntries(pairs.map((pair) => pair.split('='))) };
  const nodes = inventory.live
    .objects('/Node')
    .filter((it) => policy.includeUnschedulableNodes || !it.spec?.unschedulable)
    .filter((it) => matchesSelector(it.metadata.labels ?? {}, selector));
  const cores = toUnits(nodes.reduce((sum, it) => sum + (parseQuantity(it.status?.allocatable?.cpu) ?? 0n), 0n));
  if ('coresToReplicas' in policy) {
    return Math.max(ladderStep(policy.coresToReplicas, cores), ladderStep(policy.nodesToReplicas, nodes.length));
  }
  const share = (amount: number, each: number): number =>
    each === 0 ? 1 : Math.max(policy.min || 1, Math.min(policy.max || Infinity, Math.ceil(amount / each)));
  const least = policy.preventSinglePointFailure && nodes.length > 1 ? 2 : 0;
  return Math.max(least, share(cores, policy.coresPerReplica), share(nodes.length, policy.nodesPerReplica));
}

export interface Autoscaling {
  replicas: number;
  /** Whether the count may stay higher. */
  isMinimum: boolean;
}

/** Returns how a workload is autoscaled, if it is. */
export function autoscalingIn(inventory: Inventory): (workload: Entry) => Autoscaling | undefined {
  const targets = new Map<string, Autoscaling>();
  for (const { namespace, object } of inventory.applied('autoscaling/HorizontalPodAutoscaler')) {
    const { scaleTargetRef: target, minReplicas = 1 } =
      (object as ObjectOf<'autoscaling/HorizontalPodAutoscaler'>).spec ?? {};
    targets.set(`${namespace}/${target?.kind}/${target?.name}`.toLowerCase(), {
      replicas: minReplicas,
      isMinimum: true,
    });
  }
  for (const entry of inventory.applied('apps/Deployment')) {
    const flag = flagsOf(entry.object);
    if (!flag('target') || fieldOf(entry, 'spec', 'replicas') === 0) continue;
    const namespace = flag('namespace') ?? entry.namespace;
    const replicas = proportionalCount(flag, namespace, inventory);
    if (replicas !== undefined)
      targets.set(`${namespace}/${flag('target')}`.toLowerCase(), { replicas, isMinimum: false });
  }
  return (workload) => targets.get(keyOf(workload).toLowerCase());
}
