import { eventually, useCluster } from './harness';
import { DNS_PODS, install, stack, TRAEFIK_PODS } from './support/stack';

const cluster = useCluster({ nodes: ['cp1', 'cp2', 'worker1'] });

test('with require, each add-on has a Guaranteed pod on each control plane node, and Traefik rolls out on host ports', async () => {
  const onHostPorts = (image?: string) =>
    stack('require', { traefik: { expose: { type: 'HostPort' }, drainSeconds: 2, image } });
  const next = 'docker.io/library/traefik:v3.7.99';
  const [app] = await Promise.all([
    cluster.deployEchoApp({ ingress: { className: 'traefik' } }),
    install(cluster, stack('require', { traefik: { drainSeconds: 2 } })),
    cluster.image('traefik', next),
  ]);
  for (const selector of [DNS_PODS, TRAEFIK_PODS]) {
    const pods = await cluster.pods(selector);
    expect(pods.map((pod) => `${pod.spec.nodeName} ${pod.status.qosClass}`).sort()).toEqual([
      'cp1 Guaranteed',
      'cp2 Guaranteed',
    ]);
  }

  const expectBothToAnswer = () =>
    eventually(async () => {
      for (const node of ['cp1', 'cp2']) {
        expect((await cluster.request(`http://${cluster.nodeIp(node)}/`, { host: app.host })).status).toBe(200);
      }
    });
  await install(cluster, onHostPorts());
  await expectBothToAnswer();

  await install(cluster, onHostPorts(next));
  expect((await cluster.pods(TRAEFIK_PODS)).map((pod) => pod.spec.containers[0].image)).toEqual([next, next]);
  await expectBothToAnswer();
});
