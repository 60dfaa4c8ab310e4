import { isRecord, valueAt } from '../kube/json';
import { refuse } from '../kube/problems';
import { matchesSelector } from '../kube/selectors';
import type { Container, KubeObject, Labels, PodSpec } from '../kube/types';
import { MANAGED_BY_LABEL, MANAGER } from '../kube/well-known';
import { DNS_NAMESPACE, type Live, namespaceOf, type Snapshot, titleOf } from './snapshot';

export interface LiveWorkload {
  object: Live<'Deployment'>;
  pod: PodSpec;
  podLabels: Labels;
  podAnnotations: Labels;
  container: Container;
  /** The container's command line, without the program. */
  flags: string[];
}

/** The running CoreDNS, and the objects that belong to it. */
export interface LiveDns extends LiveWorkload {
  namespace: string;
  serviceAccountName: string;
  /** Further CoreDNS workloads in its namespace. */
  others: KubeObject[];
  service?: Live<'Service'>;
  binding?: Live<'ClusterRoleBinding'>;
  budgets: Live<'PodDisruptionBudget'>[];
  hpa?: Live<'HorizontalPodAutoscaler'>;
  autoscaler?: LiveWorkload;
}

export const isOurs = ({ metadata }: KubeObject): boolean => metadata.labels?.[MANAGED_BY_LABEL] === MANAGER;

/** The value of a Go flag, in any of its spellings, and the words that spell it. */
export function readFlag(flags: readonly string[], name: string): { value?: string; rest: string[] } {
  const index = flags.findIndex((word) => word.startsWith('-') && word.replace(/^--?|=.*/gs, '') === name);
  const word = flags[index];
  if (word === undefined) return { rest: [...flags] };
  return word.includes('=')
    ? { value: word.slice(word.indexOf('=') + 1), rest: flags.toSpliced(index, 1) }
    : { value: flags[index + 1], rest: flags.toSpliced(index, 2) };
}

type ContainerTest = (container: Record<string, unknown>) => boolean;

const isCoreDns: ContainerTest = ({ name, image }) =>
  name === 'coredns' || /(?:^|[/-])coredns(?:[:@][^/]*)?$/.test(String(image));

const isAutoscaler: ContainerTest = ({ command, args }) =>
  [command, args].flat().some((word) => /^--target(?:=|$)/.test(String(word)));

function workloadsWith(snapshot: Snapshot, test: ContainerTest, namespace?: string): LiveWorkload[] {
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

/** How many of the marks of a cluster's own DNS it has. */
function likelihood({ object, podLabels }: LiveWorkload): number {
  const marks = [namespaceOf(object) === DNS_NAMESPACE, podLabels['k8s-app'] === 'kube-dns'];
  return marks.filter(Boolean).length * 2 + Number(object.metadata.name === 'coredns');
}

function findService(snapshot: Snapshot, { object, podLabels }: LiveWorkload): Live<'Service'> | undefined {
  const services = snapshot
    .inNamespace('Service', namespaceOf(object))
    .filter(({ spec }) => spec.selector && matchesSelector(podLabels, { matchLabels: spec.selector }))
    .filter(({ spec }) => spec.clusterIP !== 'None' && spec.ports?.some(({ port }) => port === 53));
  // NodeLocal DNSCache adds a second Service, which is not the one that kubelets know.
  const named = (name: string) => services.find(({ metadata }) => metadata.name === name);
  return named('kube-dns') ?? named(object.metadata.name) ?? services[0];
}

function findBinding(snapshot: Snapshot, account: string, namespace: string): Live<'ClusterRoleBinding'> | undefined {
  // Only a role made for DNS may be overwritten, and ours shares its name with its binding.
  return snapshot
    .where('ClusterRoleBinding', ({ metadata }) => metadata.name.includes('dns'))
    .find(
      ({ metadata, roleRef, subjects }) =>
        roleRef.name === metadata.name && subjects?.some((it) => it.name === account && it.namespace === namespace),
    );
}

export function targetsOf({ flags }: LiveWorkload): string[] {
  return (readFlag(flags, 'target').value ?? '').toLowerCase().split(',');
}

export function findLiveDns(snapshot: Snapshot): LiveDns | undefined {
  const [dns, ...others] = workloadsWith(snapshot, isCoreDns).sort((a, b) => likelihood(b) - likelihood(a));
  if (!dns) return undefined;
  const rivals = others.filter((it) => likelihood(it) === likelihood(dns));
  if (rivals.length > 0) {
    const names = [dns, ...rivals].map(({ object }) => `${titleOf(object)} in ${namespaceOf(object)}`);
    refuse(`${names.join(' and ')} all run CoreDNS. Give --cluster a snapshot that holds only the one to take over.`);
  }

  const { kind, metadata } = dns.object;
  const namespace = namespaceOf(dns.object);
  const serviceAccountName = String(dns.pod.serviceAccountName ?? dns.pod.serviceAccount ?? 'default');
  return {
    ...dns,
    namespace,
    serviceAccountName,
    others: others.map(({ object }) => object).filter((it) => namespaceOf(it) === namespace),
    service: findService(snapshot, dns),
    binding: findBinding(snapshot, serviceAccountName, namespace),
    budgets: snapshot
      .inNamespace('PodDisruptionBudget', namespace)
      .filter(({ spec }) => matchesSelector(dns.podLabels, spec.selector)),
    hpa: snapshot
      .inNamespace('HorizontalPodAutoscaler', namespace)
      .find(({ spec: { scaleTargetRef } }) => scaleTargetRef.kind === kind && scaleTargetRef.name === metadata.name),
    autoscaler: workloadsWith(snapshot, isAutoscaler, namespace).find(
      (it) => it.object.spec.replicas !== 0 && targetsOf(it).includes(`${kind.toLowerCase()}/${metadata.name}`),
    ),
  };
}
