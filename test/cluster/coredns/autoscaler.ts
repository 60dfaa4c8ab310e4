import { setTimeout as sleep } from 'node:timers/promises';
import { type Cluster, nodeObject } from '../harness';
import { Dns, soon } from './support';

const POLL_SECONDS = 10;

/** The real autoscaler, counting a pool of Nodes that have no kubelet and take no pods. */
export function testAutoscaler(cluster: Cluster) {
  beforeAll(() => cluster.image('autoscaler'));
  const steps = (...pairs: number[][]) => pairs.map(([from, replicas]) => ({ from, replicas }));

  // Each row has the replicas for one node, for three, for three of which one is cordoned, and for one again.
  // Every node has two cores.
  test.concurrent.each([
    ['linear', { linear: { nodesPerReplica: 1, minReplicas: 1 } }, [1, 3, 2, 1]],
    ['ladder', { ladder: { nodes: steps([0, 1], [3, 3]), cores: steps([0, 1], [4, 2]) } }, [1, 3, 2, 1]],
    [
      'bounded',
      { linear: { coresPerReplica: 2, minReplicas: 2, maxReplicas: 3 }, includeUnschedulableNodes: true },
      [2, 3, 3, 2],
    ],
  ])('the autoscaler, %s, follows nodes that come and go', async (pool, settings, [one, three, cordoned, oneAgain]) => {
    const dns = new Dns(cluster, `scaled-${pool}`);
    const names = [1, 2, 3].map((n) => `${pool}-${n}`);
    const node = (name: string) =>
      nodeObject({ name, labels: { pool }, taints: [{ key: 'no-kubelet', effect: 'NoSchedule' }] });
    // Without a kubelet's lease, a Node would turn unready and stop counting.
    const lease = (name: string) => ({
      apiVersion: 'coordination.k8s.io/v1',
      kind: 'Lease',
      metadata: { name, namespace: 'kube-node-lease' },
      spec: { renewTime: new Date().toISOString().replace('Z', '000Z') },
    });
    const create = (some: string[]) => cluster.apply(some.map(node));
    const reaches = (replicas: number) =>
      soon(async () => {
        await cluster.apply(names.map(lease), { serverSide: true });
        const { spec, status } = await dns.get('deployment/coredns');
        expect([spec.replicas, status.readyReplicas]).toEqual([replicas, replicas]);
      }, 2000);

    try {
      await create(names.slice(0, 1));
      await dns.apply({ autoscaler: { ...settings, nodeLabels: { pool } } });
      await reaches(one);
      await create(names.slice(1));
      await reaches(three);
      await cluster.kubectl(['cordon', names[2]]);
      // Only time can show that the count stays.
      if (cordoned === three) await sleep(POLL_SECONDS * 1000 + 1000);
      await reaches(cordoned);
      await cluster.kubectl(['delete', 'nodes', ...names.slice(1)]);
      await reaches(oneAgain);
      expect(await dns.kubectl('logs', 'deployment/coredns-autoscaler')).not.toMatch(/forbidden|^E\d/m);
    } catch (cause) {
      throw new Error(`${cause}\n${await dns.kubectl('get', 'pods,events', '-o', 'wide')}`, { cause });
    } finally {
      await cluster.kubectl(['delete', 'nodes', '--ignore-not-found', ...names]);
    }
  });
}
