import { isRecord, valueAt } from '../kube/json';
import { matchesSelector } from '../kube/selectors';
import type { Container, KubeObject, Labels, PodSpec } from '../kube/types';
import { type Live, namespaceOf, type Snapshot } from './snapshot';

export interface LiveWorkload {
  object: Live<'Deployment'>;
  pod: PodSpec;
  podLabels: Labels;
  podAnnotations: Labels;
  container: Container;
  /** The container's command line, without the program. */
  flags: string[];
}

/** A running add-on, and the objects that any server may have. */
export interface LiveServer extends LiveWorkload {
  namespace: string;
  serviceAccountName: string;
  /** Only the add-on can tell which of several is its main one. */
  service?: Live<'Service'>;
  budgets: Live<'PodDisruptionBudget'>[];
  hpa?: Live<'HorizontalPodAutoscaler'>;
}

/** The value of a Go flag, in any of its spellings, and the words that spell it. */
export function readFlag(flags: readonly string[], name: string): { value?: string; rest: string[] } {
  const index = flags.findIndex((word) => word.startsWith('-') && word.replace(/^--?|=.*/gs, '') === name);
  const word = flags[index];
  if (word === undefined) return { rest: [...flags] };
  return word.includes('=')
    ? { value: word.slice(word.indexOf('=') + 1), rest: flags.toSpliced(index, 1) }
    : { value: flags[index + 1], rest: flags.toSpliced(index, 2) };
}

export type ContainerTest = (container: Record<string, unknown>) => boolean;

/** The Deployments and DaemonSets with a container that passes the test. */
export function workloadsWith(snapshot: Snapshot, test: ContainerTest, namespace?: string): LiveWorkload[] {
  const runsIt = (object: KubeObject): boolean =>
    (namespace === undefined || namespaceOf(object) === namespace) &&
    [valueAt(object, ['spec', 'template', 'spec', 'containers'])].flat().filter(isRecord).some(test);
  return [...snapshot.where('Deployment', runsIt), ...snapshot.where('DaemonSet', runsIt)].flatMap((object) => {
    const pod = object.spec.template.spec as PodSpec;
    const { labels = {}, annotations = {} } = object.spec.template.metadata as Partial<KubeObject['metadata']>;
    const container = pod.containers.find(test);
    if (!container) return [];
    const flags = [...((container.command ?? []) as string[]).slice(1), ...(container.args ?? [])];
    return [{ object, pod, podLabels: labels, podAnnotations: annotations, container, flags }];
  });
}

export function servicesOf({ object, podLabels }: LiveWorkload, snapshot: Snapshot): Live<'Service'>[] {
  return snapshot
    .inNamespace('Service', namespaceOf(object))
    .filter(({ spec }) => spec.selector && matchesSelector(podLabels, { matchLabels: spec.selector }));
}

export function liveServerOf(workload: LiveWorkload, snapshot: Snapshot): LiveServer {
  const { object, pod, podLabels } = workload;
  const namespace = namespaceOf(object);
  return {
    ...workload,
    namespace,
    serviceAccountName: String(pod.serviceAccountName ?? pod.serviceAccount ?? 'default'),
    budgets: snapshot
      .inNamespace('PodDisruptionBudget', namespace)
      .filter(({ spec }) => matchesSelector(podLabels, spec.selector)),
    hpa: snapshot
      .inNamespace('HorizontalPodAutoscaler', namespace)
      .find(
        ({ spec: { scaleTargetRef: target } }) => target.kind === object.kind && target.name === object.metadata.name,
      ),
  };
}
