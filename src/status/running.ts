import { isRecord, type Path, valueAt } from '../kube/json';
import { isOurs } from '../kube/ownership';
import { podTemplateOf } from '../kube/pod-spec';
import { matchesSelector } from '../kube/selectors';
import type { KubeObject, LabelSelector } from '../kube/types';

/** One of our Deployments or DaemonSets in a cluster. */
export interface RunningWorkload {
  object: KubeObject;
  /** Those that are neither finished nor being deleted. */
  pods: KubeObject[];
  desired: number;
  ready: number;
}

/** Pods and the like inherit our labels from the objects that we generated. */
export const isGenerated = (object: KubeObject): boolean =>
  isOurs(object) &&
  itemsAt(object, 'metadata', 'ownerReferences').length === 0 &&
  !/^(?:Pod|Endpoints)$/.test(object.kind);
export const isWorkload = ({ kind }: KubeObject): boolean => kind === 'Deployment' || kind === 'DaemonSet';

// A snapshot may have been edited by hand, so a field of the wrong type counts as absent.
export function textAt(root: unknown, ...path: Path): string | undefined {
  const value = valueAt(root, path);
  return typeof value === 'string' ? value : undefined;
}

export function countAt(root: unknown, ...path: Path): number | undefined {
  const value = valueAt(root, path);
  return typeof value === 'number' ? value : undefined;
}

export function itemsAt(root: unknown, ...path: Path): Record<string, unknown>[] {
  const value = valueAt(root, path);
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

export const conditionOf = (object: KubeObject, type: string): unknown =>
  itemsAt(object, 'status', 'conditions').find((it) => it.type === type);

export const isReady = (pod: KubeObject): boolean => textAt(conditionOf(pod, 'Ready'), 'status') === 'True';
export const isFinished = (pod: KubeObject): boolean =>
  /^(?:Succeeded|Failed)$/.test(textAt(pod, 'status', 'phase') ?? '');
export const nodeNameOf = (pod: KubeObject): string | undefined => textAt(pod, 'spec', 'nodeName');

/** The status of a pod's first container, which is the add-on's own. */
export function serverStatusOf(pod: KubeObject): unknown {
  const name = podTemplateOf(pod)?.spec.containers[0]?.name;
  return itemsAt(pod, 'status', 'containerStatuses').find((it) => it.name === name);
}

export function podsSelectedBy(
  owner: KubeObject,
  selector: LabelSelector | undefined,
  all: readonly KubeObject[],
): KubeObject[] {
  return all.filter(
    (it) =>
      it.kind === 'Pod' &&
      it.metadata.namespace === owner.metadata.namespace &&
      !it.metadata.deletionTimestamp &&
      !isFinished(it) &&
      matchesSelector(it.metadata.labels ?? {}, selector),
  );
}

export function runningWorkloads(all: readonly KubeObject[]): RunningWorkload[] {
  return all
    .filter((it) => isWorkload(it) && isOurs(it))
    .map((object) => {
      const pods = podsSelectedBy(object, valueAt(object, ['spec', 'selector']) as LabelSelector | undefined, all);
      const desired = countAt(object, 'spec', 'replicas') ?? countAt(object, 'status', 'desiredNumberScheduled') ?? 1;
      return { object, pods, desired, ready: pods.filter(isReady).length };
    });
}
