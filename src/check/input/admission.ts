// What the API server and the controllers add to a pod before the scheduler sees it.
import type { Container, Labels, PodSpec, Quantity, Toleration } from '../../kube/types';
import { NOT_READY_KEY, UNREACHABLE_KEY } from '../../kube/well-known';
import { type Entry, fieldOf, type Inventory } from './inventory';

type Limit = { type?: string } & Partial<
  Record<'max' | 'min' | 'default' | 'defaultRequest', Record<string, Quantity>>
>;

export const CORDON_TAINT = { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' };
export const PRIORITY_CLASS = 'scheduling.k8s.io/PriorityClass';
export const RUNTIME_CLASS = 'node.k8s.io/RuntimeClass';
export const SYSTEM_PRIORITIES = new Map([
  ['system-cluster-critical', 2_000_000_000],
  ['system-node-critical', 2_000_001_000],
]);
const HIGHEST_USER_PRIORITY = 1_000_000_000;

const exists = (key: string, effect: string): Toleration => ({ key, operator: 'Exists', effect });

function automaticTolerations(pod: PodSpec, isDaemon: boolean): Toleration[] {
  const named = (key: string): boolean =>
    !!pod.tolerations?.some((it) => it.key === key && (!it.effect || it.effect === 'NoExecute'));
  const outages = [NOT_READY_KEY, UNREACHABLE_KEY].filter((key) => isDaemon || !named(key));
  const conditions = ['disk-pressure', 'memory-pressure', 'pid-pressure', 'unschedulable'];
  if (pod.hostNetwork) conditions.push('network-unavailable');
  return [
    ...outages.map((key) => exists(key, 'NoExecute')),
    ...(isDaemon ? conditions.map((name) => exists(`node.kubernetes.io/${name}`, 'NoSchedule')) : []),
  ];
}

function withLimitRanges(container: Container, ranges: readonly Entry[]): Container {
  let limits = { ...container.resources?.limits };
  let requests = { ...limits, ...container.resources?.requests };
  for (const limit of ranges.flatMap((range) => fieldOf<Limit[]>(range, 'spec', 'limits') ?? [])) {
    if (limit.type !== 'Container') continue;
    limits = { ...limit.max, ...limit.default, ...limits };
    requests = { ...limit.min, ...limit.max, ...limit.default, ...limit.defaultRequest, ...requests };
  }
  return { ...container, resources: { limits, requests } };
}

const defaultPriorityClassOf = (inventory: Inventory): string | undefined =>
  inventory.appliedIn(PRIORITY_CLASS, '').find(({ object }) => object.globalDefault)?.object.metadata.name;

export function admitted(pod: PodSpec, { namespace, object }: Entry, inventory: Inventory): PodSpec {
  const ranges = inventory.appliedIn('/LimitRange', namespace);
  const runtime = inventory.findApplied(RUNTIME_CLASS, '', String(pod.runtimeClassName ?? ''));
  const fromRuntime = <T>(...path: string[]): T | undefined => runtime && fieldOf<T>(runtime, ...path);
  return {
    ...pod,
    containers: pod.containers.map((container) => withLimitRanges(container, ranges)),
    initContainers: pod.initContainers?.map((container) => withLimitRanges(container, ranges)),
    priorityClassName: pod.priorityClassName || defaultPriorityClassOf(inventory),
    overhead: fromRuntime<Record<string, Quantity>>('overhead', 'podFixed') ?? pod.overhead,
    nodeSelector: { ...fromRuntime<Labels>('scheduling', 'nodeSelector'), ...pod.nodeSelector },
    tolerations: [
      ...(pod.tolerations ?? []),
      ...(fromRuntime<Toleration[]>('scheduling', 'tolerations') ?? []),
      ...automaticTolerations(pod, object.kind === 'DaemonSet'),
    ],
  };
}

export interface Preemption {
  /** It may evict pods whose priority is lower. */
  priority: number;
  /** A class that is not in the snapshot could have any. */
  isKnown: boolean;
}

/** Undefined for an admitted pod that never evicts another. */
export function preemptionOf(pod: PodSpec, inventory: Inventory): Preemption | undefined {
  const name = pod.priorityClassName ?? '';
  const priorityClass = inventory.findApplied(PRIORITY_CLASS, '', name)?.object;
  if (pod.nodeName || (priorityClass ?? pod).preemptionPolicy === 'Never') return undefined;
  const priority = priorityClass ? Number(priorityClass.value) : name ? SYSTEM_PRIORITIES.get(name) : 0;
  return { priority: priority ?? HIGHEST_USER_PRIORITY, isKnown: priority !== undefined };
}
