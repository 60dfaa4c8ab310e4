import type { Instances } from './instances';
import { useSharedInstances } from './shared-instances';

export function testInternalPorts(instances: Instances) {
  const { cluster, statusOf, podIp, log, soon, served, rawRequest } = instances;

  test.concurrent('the ServiceMonitor leads to the metrics', async () => {
    await useSharedInstances(instances);
    const { spec } = await cluster.get('servicemonitor', 'full', '-n', 'full');
    const selector = Object.entries(spec.selector.matchLabels).map((label) => label.join('='));
    const { items } = await cluster.get('services', '-n', 'full', '-l', selector.join());
    const { port } = items[0].spec.ports.find(({ name }) => name === spec.endpoints[0].port);
    await soon('full', async () => {
      const { body } = await cluster.request(`http://${items[0].spec.clusterIP}:${port}/metrics`);
      expect(body).toContain('traefik_config_reloads_total');
    });
  });

  test.concurrent('the health and metrics ports serve no route, even one that names them, and no API', async () => {
    await useSharedInstances(instances);
    const address = await podIp('full');
    const overTls = (host: string, port: number) => ({
      flags: ['-k', '--http1.1', '--connect-to', `::${address}:${port}`],
      host,
    });
    const answers = async (port: number) => [
      await statusOf(`http://${address}:${port}/`, { host: 'full.test' }),
      await statusOf(`http://${address}:${port}/shop/`, { host: 'rewrite.test' }),
      await statusOf(`http://${address}:${port}/any`),
      (await rawRequest(address, port, ['GET /any HTTP/1.0'])).status,
      await statusOf('https://named-tls.test/', overTls('named-tls.test', port)),
      await statusOf('https://named-sni.test/', overTls('named-sni.test', port)),
    ];
    await soon('full', async () => expect(await answers(8000)).toEqual(Array(6).fill(200)));
    for (const port of [8080, 9100]) expect(await answers(port)).toEqual(Array(6).fill(418));

    for (const path of ['/api/rawdata', '/dashboard/']) {
      const statuses = await Promise.all(
        [8000, 8080, 9100].map((port) => statusOf(`http://${address}:${port}${path}`)),
      );
      expect(statuses).toEqual([404, 418, 418]);
    }
    expect(await log('full')).toMatch(/Version check is disabled.*Stats collection is disabled/s);
  });

  test.concurrent('the documented exception: a plain IngressRouteTCP that names such a port takes it', async () => {
    await useSharedInstances(instances);
    await served('crd-all', `http://${await podIp('crd-all')}:9100/metrics`, {});
  });
}
