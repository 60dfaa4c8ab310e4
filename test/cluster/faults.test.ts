import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, useCluster } from './harness';
import {
  bothRolledOut,
  bothServices,
  DNS_PODS,
  expectNoLoss,
  install,
  OUR_PODS,
  stack,
  TRAEFIK_PODS,
} from './support/stack';

const cluster = useCluster({ nodes: ['cp1', 'cp2', 'worker1'] });
const HEALTHY = stack('require');
let load;

const nodesOf = async (selector: string) => (await cluster.pods(selector)).map((pod) => pod.spec.nodeName).sort();
const isReady = (pod) => pod.status.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');
const waitingReasons = async (selector: string) =>
  (await cluster.pods(selector)).map((pod) => pod.status.containerStatuses?.[0].state.waiting?.reason).join();
const restartCounts = async () =>
  (await cluster.pods(OUR_PODS)).map((pod) => `${pod.metadata.name} ${pod.status.containerStatuses[0].restartCount}`);

/** Old pods have gone too, so the load has covered their last moment. */
async function settled() {
  await bothRolledOut(cluster);
  await eventually(async () =>
    expect((await cluster.get('pods', '-A', '-l', OUR_PODS)).items.map(isReady)).toEqual(Array(4).fill(true)),
  );
}

async function expectToLoseNothing(fault: () => Promise<unknown>) {
  expectNoLoss(await cluster.underLoad({ ...load, tailMs: 5000 }, () => fault().then(settled)));
}

beforeAll(async () => {
  const [app] = await Promise.all([
    cluster.deployEchoApp({ ingress: { className: 'traefik' } }),
    install(cluster, HEALTHY),
  ]);
  load = await bothServices(cluster, app.host);
});

test('deleting a pod of each loses nothing', async () => {
  await expectToLoseNothing(async () => {
    const pods = [(await cluster.pods(DNS_PODS))[0], (await cluster.pods(TRAEFIK_PODS))[0]];
    await Promise.all(
      pods.map(({ metadata }) => cluster.kubectl(['delete', 'pod', metadata.name, '-n', metadata.namespace])),
    );
  });
});

test('changing the Corefile loses nothing, and takes effect', async () => {
  await expectToLoseNothing(() =>
    install(cluster, stack('require', { coreDns: { hosts: { 'new.example': '192.0.2.7' } } })),
  );
  expect((await cluster.dig(load.dns.server, 'new.example')).answers).toEqual(['192.0.2.7']);
});

test('a broken Corefile and images that do not exist lose nothing', async () => {
  const missing = { traefik: { image: 'local.test/missing:v3.7.0' } };
  await expectToLoseNothing(async () => {
    await cluster.apply(
      stack('require', { coreDns: { plugins: [{ name: 'loadbalance', args: ['nonsense'] }] }, ...missing }),
      {
        serverSide: true,
      },
    );
    await eventually(async () => {
      const restarts = (await cluster.pods(DNS_PODS)).map((pod) => pod.status.containerStatuses?.[0].restartCount ?? 0);
      expect(Math.max(...restarts)).toBeGreaterThan(0);
      expect(await waitingReasons(TRAEFIK_PODS)).toMatch(/ErrImagePull|ImagePullBackOff/);
    });
    await cluster.apply(stack('require', { coreDns: { image: 'local.test/missing:v1.14.0' }, ...missing }), {
      serverSide: true,
    });
    await eventually(async () => expect(await waitingReasons(DNS_PODS)).toMatch(/ErrImagePull|ImagePullBackOff/));
    await cluster.apply(HEALTHY, { serverSide: true });
  });
});

test('while the API server is stopped for 30 s, known names and routes work, and no pod restarts', async () => {
  const before = await restartCounts();
  await expectToLoseNothing(async () => {
    await cluster.stopApiServer();
    await sleep(30_000);
    // Never asked before, so it cannot come from the cache.
    expect((await cluster.dig(load.dns.server, 'kube-dns.kube-system.svc.cluster.local')).answers).toEqual([
      load.dns.server,
    ]);
    await cluster.startApiServer();
    await sleep(10_000);
  });
  expect(await restartCounts()).toEqual(before);
});

test('after a node is cut off, service recovers and the pods are replaced unaided', async () => {
  for (const selector of [DNS_PODS, TRAEFIK_PODS]) expect(await nodesOf(selector)).toEqual(['cp1', 'cp2']);
  let replacedAfterMs;
  const report = await cluster.underLoad(load, async () => {
    const start = Date.now();
    await cluster.cutOff('cp2');
    // Well short of the five minutes for which pods stay by default.
    await eventually(async () => {
      const pods = await cluster.pods(OUR_PODS);
      expect(pods.map((pod) => `${pod.spec.nodeName} ${isReady(pod)}`)).toEqual(Array(4).fill('cp1 true'));
    });
    replacedAfterMs = Date.now() - start;
  });
  process.stderr.write(`node cut off: ${JSON.stringify({ replacedAfterMs, ...report })}\n`);
  expect(report.http.lost).toBeGreaterThan(0);
  // Traffic leaves the node as soon as it is marked, and does not wait for the replacements.
  expect(Math.max(report.http.lastLossMs!, report.dns.lastLossMs!)).toBeLessThan(replacedAfterMs);
  expectNoLoss(await cluster.underLoad({ ...load, tailMs: 0 }, () => sleep(8000)));
});

test('the node that comes back takes pods again', async () => {
  await cluster.reconnect('cp2');
  await eventually(async () => expect((await cluster.get('node/cp2')).spec.taints).toHaveLength(1));
  await settled();
  await cluster.kubectl(['delete', 'pod', (await cluster.pods(DNS_PODS))[0].metadata.name, '-n', 'kube-system']);
  await settled();
  expect(await nodesOf(DNS_PODS)).toEqual(['cp1', 'cp2']);
});

test('draining a control plane node finishes and loses nothing, though it holds both Traefik pods', async () => {
  const node = 'cp1';
  expect(await nodesOf(TRAEFIK_PODS)).toEqual([node, node]);
  await expectToLoseNothing(() =>
    cluster.kubectl(['drain', node, '--ignore-daemonsets', '--delete-emptydir-data', '--timeout=200s']),
  );
  expect(await nodesOf(OUR_PODS)).not.toContain(node);
});

test('the budget lets a lone replica and an unready pod go, but not the last healthy pod of two', async () => {
  const evict = ({ metadata: { name, namespace } }) =>
    cluster.tryKubectl(['create', '--raw', `/api/v1/namespaces/${namespace}/pods/${name}/eviction`, '-f', '-'], {
      input: JSON.stringify({
        apiVersion: 'policy/v1',
        kind: 'Eviction',
        metadata: { name },
        deleteOptions: { dryRun: ['All'] },
      }),
    });
  const [healthy, sick] = await cluster.pods(DNS_PODS);
  // A container's image is one of the few things that can change on a live pod.
  await cluster.kubectl([
    'set',
    'image',
    `pod/${sick.metadata.name}`,
    '-n',
    'kube-system',
    'coredns=local.test/missing:1',
  ]);
  await eventually(async () => expect((await evict(healthy)).stderr).toContain('disruption budget'));
  expect((await evict(sick)).status).toBe(0);

  await install(cluster, stack('require', { traefik: { replicas: 1 }, coreDns: { replicas: 1 } }));
  await eventually(async () => expect((await evict((await cluster.pods(TRAEFIK_PODS))[0])).status).toBe(0));
});
