import { parseEcho } from '../harness';
import { instanceObjects, type Instances } from './instances';
import { inApps, ingress, ROUTES } from './routes';
import { LONE, providers, useSharedInstances } from './shared-instances';

export function testProviders(instances: Instances) {
  const { cluster, install, serviceIp, statusOf, addressesOf, log, soon, served, complaints } = instances;

  test.concurrent("Traefik serves beside ingress-nginx's class, then takes it over, and needs it", async () => {
    const theirs = {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'IngressClass',
      metadata: { name: 'nginx-successor', labels: { 'app.kubernetes.io/managed-by': 'Helm' } },
      spec: { controller: 'k8s.io/ingress-nginx' },
    };
    const beside = { ingressNginx: { className: 'nginx-successor', createClass: false, publishStatus: false } };
    const snippet = { 'nginx.ingress.kubernetes.io/configuration-snippet': 'add_header X-A b;' };
    await install({ successor: { providers: beside } }, [
      ROUTES.nginx(inApps('inherited', 'successor')),
      ingress(inApps('snippet', 'nginx-successor'), { annotations: snippet }),
    ]);
    const [url, inherited] = [`http://${await serviceIp('successor')}/`, { host: 'inherited.test' }];
    await cluster.apply(theirs, { serverSide: true, flags: ['--field-manager=helm'] });
    await served('successor', url, inherited);
    expect(await statusOf(url, { host: 'snippet.test' })).toBe(404);
    expect(await complaints('successor')).toContainEqual(
      expect.stringContaining('snippet annotations are not allowed'),
    );
    expect(await addressesOf('inherited')).toBeUndefined();
    await cluster.kubectl(['delete', 'ingress/snippet', '-n', 'apps']);

    const ours = instanceObjects('successor', {
      expose: { type: 'ClusterIP' },
      providers: providers('successor', ['nginx']),
    });
    expect((await cluster.tryApply(ours, { serverSide: true, flags: ['--dry-run=server'] })).stderr).toContain(
      'conflict',
    );
    await cluster.apply(ours, { serverSide: true, flags: ['--force-conflicts'] });
    await cluster.rolloutStatus('deployment/successor', 'successor', { timeoutSeconds: 90 });
    await served('successor', url, inherited);
    await soon('successor', async () =>
      expect(await addressesOf('inherited')).toEqual([{ hostname: 'successor.successor.svc' }]),
    );

    await cluster.delete(theirs);
    await soon('successor', async () => expect(await statusOf(url, inherited)).toBe(404));
  });

  test.concurrent.each(LONE)('$name serves its own class, in the namespaces that it watches', async (lone) => {
    await useSharedInstances(instances);
    const { name, provider, watches } = lone;
    const url = `http://${await serviceIp(name)}/`;
    await served(name, url, { host: `${name}-apps.test` });
    expect(await statusOf(url, { host: `${name}-other.test` })).toBe(watches ? 404 : 200);
    for (const host of [`${provider}-${watches ? 'all' : 'some'}-apps.test`, `node-port-${provider}.test`]) {
      expect([host, await statusOf(url, { host })]).toEqual([host, 404]);
    }
    const account = `--as=system:serviceaccount:${name}:${name}`;
    const { stdout } = await cluster.tryKubectl(['auth', 'can-i', 'list', 'secrets', '-n', 'kube-system', account]);
    expect(stdout.trim()).toBe(watches ? 'no' : 'yes');
    expect(await complaints(name)).toEqual([]);
  });

  test.concurrent('an Ingress of class nginx is rewritten by its annotation', async () => {
    await useSharedInstances(instances);
    const { body } = await served('full', `http://${await serviceIp('full')}/shop/cart`, { host: 'rewrite.test' });
    expect(parseEcho(body).path).toBe('/cart');
  });

  test.concurrent("prefixes match whole segments, a user's file is read, and the access log is filtered", async () => {
    await useSharedInstances(instances);
    const base = `http://${await serviceIp('full')}`;
    const { body } = await served('full', `${base}/v1/fine`, { host: 'prefix.test' });
    expect(parseEcho(body).headers['x-mine']).toBe('mounted');
    expect(await statusOf(`${base}/v12`, { host: 'prefix.test' })).toBe(404);
    await soon('full', async () => {
      const entries = (await log('full'))
        .match(/^\{.*"RequestHost":"prefix\.test".*$/gm)!
        .map((line) => JSON.parse(line));
      expect(entries).toContainEqual(expect.objectContaining({ RequestPath: '/v12', DownstreamStatus: 404 }));
      expect(entries.filter(({ DownstreamStatus }) => DownstreamStatus === 200)).toEqual([]);
    });
  });
}
