import { type CoreDnsProps, type KubeObject, renderCoreDns, renderTraefik, type TraefikProps } from '../../src';
import { podTemplateOf } from '../../src/kube/pod-spec';
import { parseQuantity, toMillis, toUnits } from '../../src/kube/quantity';
import type { Container } from '../../src/kube/types';
import type { Cluster } from '../../test/cluster/harness/cluster';
import { eventually } from '../../test/cluster/harness/eventually';
import { imageName } from '../../test/cluster/harness/images';
import { INGRESS_CLASS } from './objects';
import { ServerProcess } from './process';

export type Addon = 'coredns' | 'traefik';

/** One running copy of an add-on. Each has a namespace of its own name. */
export interface Server {
  name: string;
  /** Of its first pod. */
  podIp: string;
  processes: ServerProcess[];
}

const shared = (name: string) =>
  ({ name, namespace: name, createNamespace: true, replicas: 1, placement: { controlPlane: 'require' } }) as const;

export function coreDnsObjects(name: string, props: CoreDnsProps = {}): KubeObject[] {
  return renderCoreDns({ ...shared(name), image: imageName('coredns'), ...props }).objects;
}

export function traefikObjects(name: string, props: Partial<TraefikProps> = {}): KubeObject[] {
  const ingressClass = { name: INGRESS_CLASS, create: false };
  // This type writes no status, over which several instances would fight.
  const expose = { type: 'NodePort' } as const;
  return renderTraefik({ ...shared(name), image: imageName('traefik'), ingressClass, expose, ...props }).objects;
}

export function containerOf(objects: KubeObject[]): Container {
  const [container] = objects.flatMap((object) => podTemplateOf(object)?.spec?.containers ?? []);
  if (!container) throw new Error('The objects hold no workload');
  return container;
}

export function limitsOf(objects: KubeObject[]): { millicores: number; mib: number } {
  const { cpu, memory } = containerOf(objects).resources?.limits ?? {};
  return { millicores: toMillis(parseQuantity(cpu) ?? 0n), mib: toUnits(parseQuantity(memory) ?? 0n) / 2 ** 20 };
}

/** Waits until exactly this many pods are ready, and finds their processes. */
export async function running(cluster: Cluster, name: string, count = 1): Promise<Server> {
  let pods: { metadata: { name: string }; status: { podIP: string; containerStatuses?: { ready: boolean }[] } }[] = [];
  await eventually(async () => {
    pods = (await cluster.get('pods', '-n', name)).items;
    return pods.length === count && pods.every(({ status }) => status.containerStatuses?.[0]?.ready);
  });
  const processes = pods.map(({ metadata }) => new ServerProcess(metadata.name));
  return { name, podIp: pods[0]?.status.podIP ?? '', processes };
}

export async function deploy(cluster: Cluster, name: string, objects: KubeObject[], count = 1): Promise<Server> {
  // The node enforces no limits, and has too few cores to reserve for all of the copies. Go's variables stay.
  const unreserved = structuredClone(objects);
  delete containerOf(unreserved).resources;
  await cluster.apply(unreserved);
  return running(cluster, name, count);
}

/** A chart with its default values, apart from the image and a toleration for the only node. */
export async function installChart(cluster: Cluster, addon: Addon, folder: string): Promise<Server> {
  const name = `${addon}-chart`;
  const [repository = '', tag] = imageName(addon).split(':');
  const image = addon === 'coredns' ? { repository, tag } : { tag };
  const values = cluster.writeFile(`${name}.json`, JSON.stringify({ image, tolerations: [{ operator: 'Exists' }] }));
  await cluster.run(['helm', 'install', name, folder, '-n', name, '--create-namespace', '-f', values]);
  return running(cluster, name);
}

/** A new process, whose peak memory owes nothing to earlier loads. */
export async function restart(cluster: Cluster, { name }: Server): Promise<Server> {
  await cluster.kubectl(['delete', 'pods', '--all', '-n', name, '--grace-period=1']);
  return running(cluster, name);
}

export async function remove(cluster: Cluster, { name }: Server): Promise<void> {
  await cluster.kubectl(['delete', 'deployments', '--all', '-n', name]);
  await cluster.kubectl(['delete', 'pods', '--all', '-n', name, '--grace-period=1']);
}
