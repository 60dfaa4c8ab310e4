import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '../../test/cluster/harness/cluster';
import type { Row } from '../support';
import { certificate, endpoints, hostOf, ingress, PODS_PER_SERVICE, secret, service } from './objects';
import { coreDnsObjects, deploy, restart, type Server, traefikObjects } from './servers';
import { microsecondsEach } from './traffic';

const WRITERS = 4;
const SETTLE_MS = 2000;

const nameOf = (index: number): string => `app-${index}`;
const podIps = (index: number): string[] =>
  Array.from({ length: PODS_PER_SERVICE }, (_, pod) => `10.${100 + pod}.${index >> 8}.${index & 255}`);

interface Kind {
  name: string;
  /** The larger of the two counts. */
  count: number;
  object(index: number): object;
  /** How many of them one object stands for. */
  each?: number;
  isTraefikOnly?: boolean;
}

function kinds(): Kind[] {
  // Traefik keeps one copy of certificates that have the same names, so each host needs its own.
  const certificateOf = (index: number) => certificate('ecdsa', hostOf(nameOf(index)));
  return [
    { name: 'Service', count: 3000, object: (index) => service(nameOf(index)) },
    { name: 'pod', count: 3000, each: PODS_PER_SERVICE, object: (index) => endpoints(nameOf(index), podIps(index)) },
    {
      name: 'Secret',
      count: 2000,
      isTraefikOnly: true,
      object: (index) => secret(nameOf(index), certificateOf(index)),
    },
    { name: 'Ingress', count: 2000, isTraefikOnly: true, object: (index) => ingress(nameOf(index), nameOf(index)) },
  ];
}

async function create(cluster: Cluster, { object }: Kind, from: number, to: number): Promise<void> {
  const all = Array.from({ length: to - from }, (_, index) => object(from + index));
  const shares = Array.from({ length: WRITERS }, (_, writer) => all.filter((_, index) => index % WRITERS === writer));
  const inputs = shares.map((items) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  await Promise.all(inputs.map((input) => cluster.kubectl(['create', '--validate=false', '-f', '-'], { input })));
}

/** What the cluster's objects cost, at two counts that are ten times apart. It leaves them behind, so it runs last. */
export async function* measure(cluster: Cluster): AsyncIterable<Row> {
  const resources = { limits: { memory: '2Gi' } };
  const servers = await Promise.all([
    deploy(cluster, 'coredns', coreDnsObjects('coredns', { resources })),
    deploy(cluster, 'traefik', traefikObjects('traefik', { resources })),
  ]);
  // A server needs the most just after its start, when it reads everything at once.
  const peakAtStart = async (server: Server, index: number): Promise<number> => {
    const { processes } = (servers[index] = await restart(cluster, server));
    await sleep(SETTLE_MS);
    return processes[0]?.peakMib() ?? NaN;
  };

  let before = await Promise.all(servers.map(peakAtStart));
  for (const kind of kinds()) {
    let [created, peaks] = [0, before];
    for (const count of [kind.count / 10, kind.count]) {
      await create(cluster, kind, created, count);
      created = count;
      peaks = await Promise.all(servers.map(peakAtStart));
      const total = count * (kind.each ?? 1);
      for (const [index, { name }] of servers.entries()) {
        if (kind.isTraefikOnly && name !== 'traefik') continue;
        const value = (1024 * ((peaks[index] ?? NaN) - (before[index] ?? NaN))) / total;
        yield { name: `${name}: memory per ${kind.name}, of ${total}`, value, unit: 'KiB' };
      }
      if (kind.name === 'pod') {
        const value = await microsecondsEach(cluster, servers[0], { kinds: ['cluster'], perSecond: 1000 }, 5);
        yield { name: `coredns: CPU per cluster lookup, among ${count} Services`, value, unit: 'µs' };
      }
      if (kind.name === 'Ingress') {
        const value = await microsecondsEach(cluster, servers[1], { requestsPerSecond: 800 }, 5);
        yield { name: `traefik: CPU per request, among ${count} Ingresses`, value, unit: 'µs' };
      }
    }
    before = peaks;
  }
}
