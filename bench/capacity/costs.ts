import type { Cluster } from '../../test/cluster/harness/cluster';
import { median, type Row } from '../support';
import { type Operation, OPERATIONS } from './operations';
import { coreDnsObjects, deploy, remove, restart, type Server, traefikObjects } from './servers';
import { microsecondsEach, send } from './traffic';

const ROUNDS = 3;
const SECONDS = 3;

const SLOW_KEY: Operation = {
  name: 'RSA 4096 connection',
  traffic: (times) => ({ keyType: 'rsa4096', newConnectionsPerSecond: 12.5 * times }),
};

async function* cpuCosts(cluster: Cluster, server: Server, operations: Operation[]): AsyncIterable<Row> {
  for (const { name, traffic } of operations) {
    for (const times of [0.4, 4]) {
      const runs: number[] = [];
      while (runs.length < ROUNDS) runs.push(await microsecondsEach(cluster, server, traffic(times), SECONDS));
      const rate = Object.values(traffic(times)).find((it) => typeof it === 'number');
      yield { name: `${server.name}: CPU per ${name}, at ${rate} a second`, value: median(runs), unit: 'µs' };
    }
  }
}

async function* connectionCosts(cluster: Cluster, traefik: Server): AsyncIterable<Row> {
  for (const [key, what] of [
    ['idleConnections', 'idle connection'],
    ['openRequests', 'open request'],
  ] as const) {
    const server = await restart(cluster, traefik);
    const atRest = server.processes[0]?.peakMib() ?? NaN;
    for (const count of [300, 3000]) {
      // Go reserves buffers that show as used only after other traffic has filled the heap, and reused them.
      const traffic = { keyType: 'ecdsa', requestsPerSecond: 2000, [key]: count } as const;
      const { peakMib } = await send(cluster, server, traffic, count / 100);
      yield {
        name: `traefik: memory per ${what}, of ${count}`,
        value: (1024 * (peakMib - atRest)) / count,
        unit: 'KiB',
      };
    }
  }
}

/** What one operation costs, at two rates and two counts that are ten times apart. */
export async function* measure(cluster: Cluster): AsyncIterable<Row> {
  const [coreDns, traefik] = await Promise.all([
    deploy(cluster, 'coredns', coreDnsObjects('coredns')),
    // Room for the most connections, so that the memory limit does not press on the garbage collector.
    deploy(cluster, 'traefik', traefikObjects('traefik', { resources: { limits: { memory: '2Gi' } } })),
  ]);
  for (const { name, processes } of [coreDns, traefik])
    yield { name: `${name}: memory at rest`, value: processes[0]?.peakMib() ?? NaN, unit: 'MiB' };
  yield* cpuCosts(cluster, coreDns, OPERATIONS.coredns);
  yield* cpuCosts(cluster, traefik, [...OPERATIONS.traefik, SLOW_KEY]);
  yield* connectionCosts(cluster, traefik);
  await Promise.all([coreDns, traefik].map((server) => remove(cluster, server)));
}
