import { BUSYBOX_IMAGE, DNS_IP, eventually, parseEcho, useCluster } from './harness';
import {
  bothRolledOut,
  bothServices,
  DNS_PODS,
  expectNoLoss,
  install,
  OUR_PODS,
  restartBoth,
  stack,
  TRAEFIK_PODS,
  whyPending,
} from './support/stack';

describe('one tainted control plane node and no worker', () => {
  const cluster = useCluster({ nodes: ['cp1'] });

  test('without opting in, the pods are Pending on the taint', async () => {
    await cluster.apply(stack(undefined), { serverSide: true });
    await eventually(async () => {
      const reasons = (await cluster.pods(OUR_PODS)).map(whyPending);
      expect(reasons).toEqual(Array(4).fill(expect.stringContaining('untolerated taint')));
    });
  });

  test('with allow, a pod resolves a Service over UDP and TCP, and an Ingress reaches an app', async () => {
    await install(cluster, stack('allow'));

    const app = await cluster.deployEchoApp({ ingress: { className: 'traefik' } });

    await cluster.apply({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'client' },
      spec: {
        tolerations: [{ operator: 'Exists' }],
        containers: [{ name: 'client', image: BUSYBOX_IMAGE, command: ['sleep', '3600'] }],
      },
    });
    await cluster.kubectl(['wait', '--for=condition=Ready', 'pod/client', '--timeout=120s']);
    const name = app.serviceName;
    await eventually(async () => {
      const { stdout } = await cluster.kubectl(['exec', 'client', '--', 'nslookup', '-type=a', name]);
      expect(stdout).toContain(app.serviceIp);
    });
    const from = (await cluster.get('pod/client')).status.podIP;
    for (const tcp of [false, true]) {
      expect((await cluster.dig(DNS_IP, name, { tcp, from })).answers).toEqual([app.serviceIp]);
    }

    const url = `http://${await cluster.serviceIp('traefik', 'traefik')}/hello`;
    await eventually(async () => {
      const { body } = await cluster.request(url, { host: app.host });
      expect(parseEcho(body)).toMatchObject({ app: 'echo', path: '/hello' });
    });
  });
});

describe('two control plane nodes and a worker, with require', () => {
  const cluster = useCluster({ nodes: ['cp1', 'cp2', 'worker1'] });
  let app;
  beforeAll(async () => {
    [app] = await Promise.all([
      cluster.deployEchoApp({ ingress: { className: 'traefik' } }),
      install(cluster, stack('require')),
    ]);
  });

  test('every pod is Guaranteed, and each add-on has one on each control plane node', async () => {
    for (const selector of [DNS_PODS, TRAEFIK_PODS]) {
      const pods = await cluster.pods(selector);
      expect(pods.map((pod) => `${pod.spec.nodeName} ${pod.status.qosClass}`).sort()).toEqual([
        'cp1 Guaranteed',
        'cp2 Guaranteed',
      ]);
    }
  });

  test.each([2, 1])('a rolling restart of %i replicas loses no lookup and no request', async (replicas) => {
    await install(cluster, stack('require', { coreDns: { replicas }, traefik: { replicas } }));
    const names = async () => (await cluster.pods(OUR_PODS)).map((pod) => pod.metadata.name);
    const before = await names();

    expectNoLoss(
      await cluster.underLoad({ ...(await bothServices(cluster, app.host)), tailMs: 16_000 }, () =>
        restartBoth(cluster),
      ),
    );
    const after = await names();
    expect(after).toHaveLength(2 * replicas);
    expect(after.filter((name) => before.includes(name))).toEqual([]);
  });

  test('Traefik on host ports answers on port 80 of both nodes, and finishes a rollout', async () => {
    const onHostPorts = (image?: string) =>
      stack('require', { traefik: { expose: { type: 'HostPort' }, drainSeconds: 2, image } });
    const expectBothToAnswer = () =>
      eventually(async () => {
        for (const node of ['cp1', 'cp2']) {
          expect((await cluster.request(`http://${cluster.nodeIp(node)}/`, { host: app.host })).status).toBe(200);
        }
      });
    await install(cluster, onHostPorts());
    await expectBothToAnswer();

    const next = 'docker.io/library/traefik:v3.7.99';
    await cluster.image('traefik', next);
    await cluster.apply(onHostPorts(next), { serverSide: true });
    await bothRolledOut(cluster);
    expect((await cluster.pods(TRAEFIK_PODS)).map((pod) => pod.spec.containers[0].image)).toEqual([next, next]);
    await expectBothToAnswer();
  });
});
