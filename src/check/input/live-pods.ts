import type { PodSpec } from '../../kube/types';
import { REVISION_LABEL } from '../../kube/well-known';
import { remembered } from '../collections';
import { type Entry, fieldOf, type Inventory } from './inventory';
import type { Pod, PodReader } from './pod';
import { type PodGroup, type Workload } from './workloads';

/** A pod of the snapshot that holds room on a node. */
export interface RunningPod extends Pod {
  name: string;
  node: number;
  priority: number;
  isTerminating: boolean;
  isReady: boolean;
  ownerKind?: string;
}

export interface LivePods {
  staying: RunningPod[];
  /** The pods that each workload will replace. */
  replaced: Map<Workload, RunningPod[]>;
  /** Pods that are Pending already, and may take whatever room comes free. */
  waiting: PodGroup[];
}

interface Owner {
  kind: string;
  name: string;
  controller?: boolean;
}

function ownerOf(entry: Entry): Owner | undefined {
  const owners = fieldOf<Owner[]>(entry, 'metadata', 'ownerReferences');
  return owners?.find(({ controller }) => controller) ?? owners?.[0];
}

/** The pod itself and what owns it, as `kind/name`. */
function ownerChainOf(pod: Entry, inventory: Inventory): string[] {
  const { name, labels } = pod.object.metadata;
  const owner = ownerOf(pod);
  const chain = [`Pod/${name}`, ...(owner ? [`${owner.kind}/${owner.name}`] : [])];
  if (owner?.kind !== 'ReplicaSet') return chain;
  const replicaSet = inventory.live.find('apps/ReplicaSet', pod.namespace, owner.name);
  const deployment = replicaSet && ownerOf(replicaSet);
  if (deployment) return [...chain, `${deployment.kind}/${deployment.name}`];
  // A Deployment names its ReplicaSets after itself and the revision, so the snapshot need not hold them.
  const revision = labels?.[REVISION_LABEL] ?? owner.name.split('-').at(-1);
  if (replicaSet || !owner.name.endsWith(`-${revision}`)) return chain;
  return [...chain, `Deployment/${owner.name.slice(0, -`-${revision}`.length)}`];
}

export function livePodsOf(
  inventory: Inventory,
  workloads: readonly Workload[],
  nodeIndexes: ReadonlyMap<string, number>,
  reader: PodReader,
): LivePods {
  const byName = new Map(
    workloads.map((it) => [`${it.entry.namespace}/${it.entry.object.kind}/${it.entry.object.metadata.name}`, it]),
  );
  const staying: RunningPod[] = [];
  const replaced = new Map<Workload, RunningPod[]>();
  const waiting = new Map<string, PodGroup & { replicas: number }>();

  for (const entry of inventory.live.all('/Pod')) {
    const { name, labels = {}, deletionTimestamp } = entry.object.metadata;
    const spec = entry.object.spec as PodSpec;
    const phase = fieldOf(entry, 'status', 'phase');
    if (phase === 'Succeeded' || phase === 'Failed') continue;
    const pod = reader.podOf(entry.namespace, labels, spec);
    const replacement = ownerChainOf(entry, inventory)
      .map((it) => byName.get(`${entry.namespace}/${it}`))
      .find(Boolean);
    const node = nodeIndexes.get(spec.nodeName ?? '');

    if (node !== undefined) {
      const conditions = fieldOf(entry, 'status', 'conditions');
      const isUnready =
        Array.isArray(conditions) && conditions.some((it) => it?.type === 'Ready' && it.status !== 'True');
      (replacement ? remembered(replaced, replacement, () => []) : staying).push(
        Object.assign(pod, {
          name,
          node,
          priority: Number(spec.priority ?? 0),
          isTerminating: !!deletionTimestamp,
          isReady: !isUnready,
          ownerKind: ownerOf(entry)?.kind,
        }),
      );
    } else if (!spec.nodeName && !replacement && !deletionTimestamp) {
      const signature = JSON.stringify([pod, [...pod.requests]], (key, value: unknown) =>
        ['containers', 'initContainers', 'volumes'].includes(key) ? undefined : value,
      );
      remembered(waiting, signature, () => ({ entry, pod, replicas: 0 })).replicas++;
    }
  }
  return { staying, replaced, waiting: [...waiting.values()] };
}
