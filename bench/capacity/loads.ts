import type { KubeObject } from '../../src';
import type { Cluster } from '../../test/cluster/harness/cluster';
import { eventually } from '../../test/cluster/harness/eventually';
import type { Row } from '../support';
import { coreDnsObjects, deploy, limitsOf, remove, running, traefikObjects } from './servers';
import { send, type Traffic } from './traffic';

const SECONDS = 30;

interface Trial {
  name: string;
  replicas: number;
  objects: KubeObject[];
  traffic: Traffic;
}

function dnsTrial(queriesPerSecond: number, replicas: number): Trial {
  const name = `coredns-${queriesPerSecond}`;
  const objects = coreDnsObjects(name, { replicas, load: { queriesPerSecond }, service: { name } });
  return {
    name,
    replicas,
    objects,
    traffic: { kinds: ['cached', 'cluster', 'forwarded'], perSecond: queriesPerSecond },
  };
}

function traefikTrial(times: number, replicas: number): Trial {
  const load = { requestsPerSecond: 400 * times, newConnectionsPerSecond: 10 * times, openConnections: 500 * times };
  const name = `traefik-${load.requestsPerSecond}`;
  const objects = traefikObjects(name, { replicas, load });
  return { name, replicas, objects, traffic: { ...load, openRequests: load.openConnections } };
}

async function* run(cluster: Cluster, { name, replicas, objects, traffic }: Trial): AsyncIterable<Row> {
  await deploy(cluster, name, objects, replicas);
  await cluster.kubectl(['scale', 'deployment', name, '-n', name, `--replicas=${replicas - 1}`]);
  const server = await running(cluster, name, replicas - 1);
  const serviceIp = await cluster.serviceIp(name, name);
  await eventually(
    async () => (await cluster.get('endpoints', name, '-n', name)).subsets[0].addresses.length < replicas,
  );

  const { millicores, peakMib, lost } = await send(cluster, server, traffic, SECONDS, serviceIp);
  const limits = limitsOf(objects);
  const title = `${name}, ${replicas - 1} of ${replicas} pods`;
  yield {
    name: `${title}: CPU, of ${limits.millicores}m`,
    value: (100 * millicores) / limits.millicores,
    unit: '%',
    least: 30,
    limit: 80,
  };
  yield { name: `${title}: memory, of ${limits.mib}Mi`, value: (100 * peakMib) / limits.mib, unit: '%', limit: 80 };
  yield { name: `${title}: lost`, value: lost, unit: 'operations', limit: 0 };
  await remove(cluster, server);
}

/** Whether the resources that `load` gives carry that load, through the Service, with one replica down. */
export async function* measure(cluster: Cluster): AsyncIterable<Row> {
  const trials = [
    dnsTrial(1000, 2),
    dnsTrial(3000, 2),
    dnsTrial(9000, 3),
    traefikTrial(1, 2),
    traefikTrial(3, 2),
    traefikTrial(9, 3),
  ];
  for (const trial of trials) yield* run(cluster, trial);
}
