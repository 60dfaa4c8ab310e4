import { isCustomWorkload } from '../../kube/shapes';
import type { Path } from '../../kube/json';
import { podTemplatePath } from '../../kube/pod-spec';
import type { Labels, PodSpec } from '../../kube/types';
import { REVISION_LABEL } from '../../kube/well-known';
import { admitted, preemptionPriorityOf } from './admission';
import { type Entry, fieldOf, type Inventory } from './inventory';
import type { Pod, PodReader } from './pod';

/** Pods that are waiting for a node, all alike. */
export interface PodGroup {
  entry: Entry;
  pod: Pod;
  /** A DaemonSet wants one pod on each node that it can reach. */
  replicas: number | 'per-node';
}

export interface Workload extends PodGroup {
  /** Where the pod's spec is in the object. */
  path: Path;
  /** That spec as it was written, before admission. */
  written: PodSpec;
  preemptsBelow: number;
}

// The values stand for ones that only the cluster can choose, and equal no other pod's.
function controllerLabels({ object: { kind, metadata }, namespace }: Entry): Labels {
  const unique = `${kind} ${namespace}/${metadata.name}`;
  if (kind === 'Deployment') return { [REVISION_LABEL]: unique };
  if (kind === 'StatefulSet' || kind === 'DaemonSet') return { 'controller-revision-hash': unique };
  if (kind !== 'Job' && kind !== 'CronJob') return {};
  const name = kind === 'Job' ? metadata.name : unique;
  return {
    'job-name': name,
    'batch.kubernetes.io/job-name': name,
    'controller-uid': unique,
    'batch.kubernetes.io/controller-uid': unique,
  };
}

function autoscaledMinimum({ object, namespace }: Entry, inventory: Inventory): number | undefined {
  const autoscaler = inventory.appliedIn('autoscaling/HorizontalPodAutoscaler', namespace).find((it) => {
    const target = fieldOf<{ kind?: string; name?: string }>(it, 'spec', 'scaleTargetRef');
    return target?.kind === object.kind && target.name === object.metadata.name;
  });
  return autoscaler && fieldOf<number>(autoscaler, 'spec', 'minReplicas');
}

function replicasOf(entry: Entry, templatePath: Path, inventory: Inventory): PodGroup['replicas'] {
  const { kind } = entry.object;
  if (kind === 'DaemonSet') return 'per-node';
  if (kind === 'PodTemplate') return 0;
  if (kind === 'Pod') return 1;
  const numberAt = (holder: Entry | undefined, field: string): number | undefined => {
    const value = holder && fieldOf(holder, ...templatePath.slice(0, -1), field);
    return typeof value === 'number' ? value : undefined;
  };
  if (kind === 'Job' || kind === 'CronJob') {
    return Math.min(numberAt(entry, 'parallelism') ?? 1, numberAt(entry, 'completions') ?? Infinity);
  }
  // A manifest leaves the count out when an autoscaler owns it.
  return (
    numberAt(entry, 'replicas') ??
    Math.max(numberAt(inventory.liveVersionOf(entry), 'replicas') ?? 1, autoscaledMinimum(entry, inventory) ?? 0)
  );
}

export function workloadsOf(inventory: Inventory, reader: PodReader): Workload[] {
  return inventory.input.all().flatMap((entry) => {
    const template = isCustomWorkload(entry.object) ? ['spec', 'template'] : podTemplatePath(entry.object);
    const written = template && fieldOf<PodSpec>(entry, ...template, 'spec');
    if (!template || !written) return [];
    const labels = { ...fieldOf<Labels>(entry, ...template, 'metadata', 'labels'), ...controllerLabels(entry) };
    return {
      entry,
      path: [...template, 'spec'],
      written,
      pod: reader.podOf(entry.namespace, labels, admitted(written, entry, inventory)),
      replicas: replicasOf(entry, template, inventory),
      preemptsBelow: preemptionPriorityOf(written, inventory),
    };
  });
}
