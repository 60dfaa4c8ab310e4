import { HOST_IP, parseEcho } from '../harness';
import type { Instances } from './instances';
import { inApps, ingress, ROUTES, traefikObject } from './routes';
import { PROVIDERS, useSharedInstances } from './shared-instances';

export function testExposing(instances: Instances) {
  const { cluster, install, serviceIp, statusOf, addressesOf, podIp, soon, served, rawRequest } = instances;

  test.concurrent('a TCP and a UDP entry point carry traffic', async () => {
    await Promise.all([useSharedInstances(instances), cluster.installKubeadmDns()]);
    const spec = { entryPoints: ['dns'], routes: [{ services: [{ name: 'kube-dns', port: 53 }] }] };
    await cluster.apply(
      traefikObject('IngressRouteUDP', { name: 'dns', namespace: 'kube-system', instance: 'full' }, spec),
    );
    const address = await serviceIp('full');
    const { body } = await served('full', `http://${address}:8443/`, { host: 'no-http-route.test' });
    expect(parseEcho(body).headers['x-forwarded-for']).toBeUndefined();
    const { answers } = await soon('full', () => cluster.dig(address, 'kubernetes.default.svc.cluster.local'));
    expect(answers).toEqual(['10.96.0.1']);
  });

  test.concurrent('HTTPS alone on one address of a node, with both families in the status', async () => {
    const [hostIP, unused] = [cluster.nodeIp('worker1'), cluster.nodeIp('cp1')];
    const addresses = [unused, '2001:db8::1'];
    const props = {
      expose: { type: 'HostPort', httpsPort: 447, hostIP, addresses },
      web: false,
      providers: { ingressNginx: { className: 'nginx-narrow' } },
    };
    await install({ narrow: props }, [ingress(inApps('narrow')), ROUTES.nginx(inApps('narrow-nginx', 'narrow'))]);
    const options = { host: 'narrow.test', flags: ['-k'] };
    await served('narrow', `https://${hostIP}:447/`, options);
    for (const name of ['narrow', 'narrow-nginx']) {
      await soon('narrow', async () => expect((await addressesOf(name)).map(({ ip }) => ip)).toEqual(addresses));
    }

    const address = await podIp('narrow');
    const bridge = address.replace(/\d+$/, '1');
    // Not on the node's other address, not through the Service that holds the status, and no plain HTTP.
    for (const url of [`https://${bridge}:447/`, `https://${unused}/`, `http://${address}:8000/`]) {
      await expect(cluster.request(url, options)).rejects.toThrow('status 7');
    }
    expect(await statusOf(`http://${address}:8080/`, { host: 'narrow-nginx.test' })).toBe(418);
  });

  test.concurrent(
    'a Service answers on its chosen addresses, for entry points with their own names and ports',
    async () => {
      const props = {
        service: { name: 'front', clusterIP: '10.96.0.70', externalIPs: ['192.0.2.70'] },
        selector: { app: 'edge' },
        web: { name: 'plainHTTP', containerPort: 80, servicePort: 81 },
      };
      const annotations = { 'traefik.ingress.kubernetes.io/router.entrypoints': 'plainHTTP' };
      await install({ chosen: props }, [ingress(inApps('chosen'), { annotations })]);
      await served('chosen', 'http://10.96.0.70:81/', { host: 'chosen.test' });
      await served('chosen', 'http://192.0.2.70:81/', { host: 'chosen.test', from: await podIp('chosen') });
      await soon('chosen', async () => expect(await addressesOf('chosen')).toMatchObject([{ ip: '192.0.2.70' }]));
    },
  );

  test.concurrent('NodePort serves all four providers on every node', async () => {
    await useSharedInstances(instances);
    for (const [node, provider] of ['cp1', 'worker1'].flatMap((it) => PROVIDERS.map((kind) => [it, kind] as const))) {
      await served('node-port', `http://${cluster.nodeIp(node)}:30080/`, { host: `node-port-${provider}.test` });
    }
  });

  test.concurrent('a DaemonSet on host ports redirects to the public port on every node', async () => {
    await useSharedInstances(instances);
    for (const node of ['cp1', 'worker1'].map((name) => cluster.nodeIp(name))) {
      await served('host-port', `https://${node}:444/`, { host: 'host-port.test', flags: ['-k'] });
      expect(await cluster.request(`http://${node}:81/a?b=c`, { host: 'host-port.test:81' })).toMatchObject({
        status: 301,
        headers: { location: 'https://host-port.test:444/a?b=c' },
      });
    }
  });

  test.concurrent('HostNetwork binds port 80 with runAsRoot, and sees the client', async () => {
    await useSharedInstances(instances);
    const { body } = await served('host-root', `http://${cluster.nodeIp('worker1')}/`, { host: 'host-root.test' });
    expect(parseEcho(body).headers['x-real-ip']).toBe(HOST_IP);
  });

  test.concurrent('only a trusted proxy may name the client, by header or by the PROXY protocol', async () => {
    await useSharedInstances(instances);
    const address = await podIp('full');
    await served('full', `http://${address}:8000/`, { host: 'full.test' });
    const get = ['GET / HTTP/1.0', 'Host: full.test'];
    const proxied = ['PROXY TCP4 203.0.113.7 192.0.2.1 40000 80', ...get];
    const forwarded = [...get, 'X-Forwarded-For: 203.0.113.8'];
    const seen = async (lines: string[], from?: string) =>
      parseEcho((await rawRequest(address, 8000, lines, from)).body).headers['x-forwarded-for'];

    expect(await seen(proxied)).toBe('203.0.113.7');
    expect(await seen(forwarded)).toBe(`203.0.113.8, ${HOST_IP}`);
    const stranger = cluster.nodeIp('cp1');
    expect([await seen(proxied, stranger), await seen(forwarded, stranger)]).toEqual([stranger, stranger]);
  });

  test.concurrent('every way of exposing fills in the status of Ingresses and Gateways', async () => {
    await useSharedInstances(instances);
    const status = JSON.stringify({ status: { loadBalancer: { ingress: [{ ip: '192.0.2.20' }] } } });
    await cluster.kubectl([
      'patch',
      'service/full',
      '-n',
      'full',
      '--subresource=status',
      '--type=merge',
      '-p',
      status,
    ]);
    const expected = [
      ['full', 'full', { ip: '192.0.2.20' }],
      ['full', 'rewrite', { ip: '192.0.2.20' }],
      ['node-port', 'node-port-ingress', { hostname: 'edge.example' }],
      ['node-port', 'node-port-nginx', { hostname: 'edge.example' }],
      ['host-port', 'host-port', { ip: '192.0.2.10' }],
      ['host-root', 'host-root', { ip: '2001:db8::10' }],
      ['ingress-some', 'ingress-some-apps', { hostname: 'ingress-some.ingress-some.svc' }],
      ['nginx-all', 'nginx-all-apps', { hostname: 'nginx-all.nginx-all.svc' }],
    ] as const;
    for (const [instance, name, address] of expected) {
      await soon(instance, async () => expect(await addressesOf(name)).toEqual([address]));
    }
    const gateways = { full: '192.0.2.20', 'node-port': 'edge.example', 'gateway-all': 'gateway-all.gateway-all.svc' };
    for (const [name, value] of Object.entries(gateways)) {
      await soon(name, async () => {
        const { addresses, conditions } = (await cluster.get('gateway', name, '-n', name)).status;
        expect(addresses).toMatchObject([{ value }]);
        expect(conditions).toContainEqual(expect.objectContaining({ type: 'Programmed', status: 'True' }));
      });
    }
  });
}
