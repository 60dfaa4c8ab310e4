import { BUSYBOX_IMAGE, DNS_IP, eventually, parseEcho, useCluster } from './harness';
import { install, OUR_PODS, stack, whyPending } from './support/stack';

// One tainted control plane node and no worker.
const cluster = useCluster({ nodes: ['cp1'] });

test('without opting in the pods are Pending; with allow, a pod resolves a Service and an Ingress reaches an app', async () => {
  await cluster.apply(stack(undefined), { serverSide: true });
  await eventually(async () => {
    const reasons = (await cluster.pods(OUR_PODS)).map(whyPending);
    expect(reasons).toEqual(Array(4).fill(expect.stringContaining('untolerated taint')));
  });

  await cluster.apply({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'client' },
    spec: {
      tolerations: [{ operator: 'Exists' }],
      containers: [{ name: 'client', image: BUSYBOX_IMAGE, command: ['sleep', '3600'] }],
    },
  });
  const [app] = await Promise.all([
    cluster.deployEchoApp({ ingress: { className: 'traefik' } }),
    install(cluster, stack('allow')),
    cluster.kubectl(['wait', '--for=condition=Ready', 'pod/client', '--timeout=120s']),
  ]);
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
