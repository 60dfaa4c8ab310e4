import { renderTraefik } from '../../src';
import { eventually, useCluster } from './harness';
import { bothServices, expectLosslessRestart, install, stack, TRAEFIK_PODS } from './support/stack';

const cluster = useCluster({ nodes: ['cp1', 'cp2', 'worker1'] });

test.concurrent('a rolling restart of one replica loses no lookup and no request', async () => {
  const [app] = await Promise.all([
    cluster.deployEchoApp({ ingress: { className: 'traefik' } }),
    install(cluster, stack('require', { coreDns: { replicas: 1 }, traefik: { replicas: 1 } })),
  ]);
  await expectLosslessRestart(cluster, await bothServices(cluster, app.host), 1);
});

test.concurrent('Traefik on host ports answers on port 80 of both nodes, and finishes a rollout', async () => {
  const name = 'edge';
  const next = 'docker.io/library/traefik:v3.7.99';
  async function installOnHostPorts(image?: string) {
    const placement = { controlPlane: 'require' } as const;
    const { objects } = renderTraefik({ name, placement, expose: { type: 'HostPort' }, drainSeconds: 2, image });
    await cluster.apply(objects, { serverSide: true });
    await cluster.rolloutStatus(`deployment/${name}`, name);
  }
  const [app] = await Promise.all([
    cluster.deployEchoApp({ name: 'behind-edge', ingress: { className: name } }),
    installOnHostPorts(),
    cluster.image('traefik', next),
  ]);
  const expectBothToAnswer = () =>
    eventually(async () => {
      for (const node of ['cp1', 'cp2']) {
        expect((await cluster.request(`http://${cluster.nodeIp(node)}/`, { host: app.host })).status).toBe(200);
      }
    });
  await expectBothToAnswer();

  await installOnHostPorts(next);
  expect((await cluster.pods(TRAEFIK_PODS, name)).map((pod) => pod.spec.containers[0].image)).toEqual([next, next]);
  await expectBothToAnswer();
});
