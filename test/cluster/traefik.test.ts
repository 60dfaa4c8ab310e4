import { instanceObjects, liveHelpers } from '../traefik/live';
import { ingress, ROUTES, tcpRoute, traefikObject } from '../traefik/routes';
import { EVERY_FEATURE, flags } from '../traefik/support';
import { describeWithCrds, HOST_IP, parseEcho, useCluster } from './harness';

const PROVIDERS = ['ingress', 'nginx', 'crd', 'gateway'] as const;

const providers = (instance: string, on: readonly string[]) => ({
  ingress: on.includes('ingress'),
  ingressNginx: on.includes('nginx') && { className: instance === 'full' ? 'nginx' : `nginx-${instance}` },
  crd: on.includes('crd'),
  gatewayApi: on.includes('gateway') && { gateway: true },
});

// The permissions of a set of providers are those of its members together, so each is tried alone, and then all at once.
const LONE = PROVIDERS.flatMap((provider) =>
  [false, true].map((watches) => ({ provider, watches, name: `${provider}-${watches ? 'some' : 'all'}` })),
);

const INSTANCES: Record<string, object> = {
  ...Object.fromEntries(
    LONE.map(({ name, provider, watches }) => [
      name,
      {
        expose: { type: 'ClusterIP' },
        providers: providers(name, [provider]),
        watchNamespaces: watches ? ['apps'] : undefined,
      },
    ]),
  ),
  full: {
    expose: { type: 'LoadBalancer' },
    providers: providers('full', PROVIDERS),
    tls: { secretName: 'cert', minVersion: '1.3' },
    entryPoints: { tcp: { port: 8443 }, dns: { port: 53, protocol: 'UDP' } },
    trustedProxies: [HOST_IP, '192.0.2.0/24'],
    proxyProtocol: true,
    accessLog: { format: 'json', statusCodes: ['400-499'] },
    timeouts: { readSeconds: 30, writeSeconds: 30, idleSeconds: 30 },
    hpa: { minReplicas: 1, maxReplicas: 2 },
    serviceMonitor: { intervalSeconds: 15 },
    networkPolicy: true,
    patch: {
      workload: [
        {
          op: 'add',
          path: '/spec/template/spec/volumes/1/projected/sources/-',
          value: { configMap: { name: 'mine', items: [{ key: 'headers.yaml', path: 'mine/headers.yaml' }] } },
        },
      ],
    },
    extraArgs: ['--entrypoints.web.forwardedheaders.connection=X-One,X-Two'],
  },
  'node-port': {
    expose: { type: 'NodePort', httpPort: 30080, httpsPort: 30443, address: 'edge.example' },
    providers: providers('node-port', PROVIDERS),
    watchNamespaces: ['apps'],
    tls: { secretName: 'cert' },
  },
  'host-port': {
    expose: { type: 'HostPort', httpPort: 81, httpsPort: 444, address: '192.0.2.10' },
    kind: 'DaemonSet',
    placement: { controlPlane: 'allow' },
    tls: { redirect: true },
  },
  'host-root': { expose: { type: 'HostNetwork', runAsRoot: true, address: '2001:DB8::10' } },
  changing: { expose: { type: 'ClusterIP' } },
  successor: {
    expose: { type: 'ClusterIP' },
    providers: { ingressNginx: { className: 'nginx-successor', createClass: false, publishStatus: false } },
  },
};

const inApps = (name: string, instance: string) => ({ name, namespace: 'apps', instance });
const traefikAnnotations = (router: Record<string, string>) =>
  Object.fromEntries(
    Object.entries(router).map(([key, value]) => [`traefik.ingress.kubernetes.io/router.${key}`, value]),
  );
const NAMES_OUR_PORTS = { entrypoints: 'web,traefik,metrics', priority: '9223372036854774807' };

const ALL_ROUTES = [
  ...LONE.flatMap(({ name, provider }) =>
    ['apps', 'other'].map((namespace) => ROUTES[provider]({ name: `${name}-${namespace}`, namespace, instance: name })),
  ),
  ...['full', 'host-port', 'host-root', 'changing'].map((name) => ingress(inApps(name, name))),
  ...PROVIDERS.map((provider) => ROUTES[provider](inApps(`node-port-${provider}`, 'node-port'))),
  ROUTES.nginx(inApps('inherited', 'successor')),
  ingress(inApps('snippet', 'nginx-successor'), {
    annotations: { 'nginx.ingress.kubernetes.io/configuration-snippet': 'add_header X-A b;' },
  }),
  ROUTES.crd(inApps('full-crd', 'full')),
  ROUTES.gateway(inApps('full-gateway', 'full')),
  ingress(inApps('prefix', 'full'), { path: '/v1', annotations: traefikAnnotations({ middlewares: 'mine@file' }) }),
  ingress(inApps('rewrite', 'nginx'), {
    path: '/shop(/|$)(.*)',
    pathType: 'ImplementationSpecific',
    annotations: {
      'nginx.ingress.kubernetes.io/use-regex': 'true',
      'nginx.ingress.kubernetes.io/rewrite-target': '/$2',
    },
  }),
  ingress(inApps('any-host', 'full'), {
    path: '/any',
    anyHost: true,
    annotations: traefikAnnotations(NAMES_OUR_PORTS),
  }),
  ingress(inApps('named-tls', 'full'), { annotations: traefikAnnotations({ ...NAMES_OUR_PORTS, tls: 'true' }) }),
  tcpRoute(inApps('named-sni', 'full'), ['web', 'traefik', 'metrics'], 'named-sni.test'),
  tcpRoute(inApps('tcp', 'full'), ['tcp']),
  tcpRoute(inApps('takes-metrics', 'crd-all'), ['metrics']),
  traefikObject(
    'IngressRouteUDP',
    { name: 'dns', namespace: 'kube-system', instance: 'full' },
    { entryPoints: ['dns'], routes: [{ services: [{ name: 'kube-dns', port: 53 }] }] },
  ),
];

describeWithCrds('Traefik', () => {
  const cluster = useCluster({ nodes: ['cp1', 'w1'] });
  const { pod, podIp, log, soon, served, complaints, rawRequest, speaksQuic, newCertificate } = liveHelpers(cluster);
  const serviceIp = (name: string) => cluster.serviceIp(name, name);
  const statusOf = async (url: string, options?: object) => (await cluster.request(url, options)).status;
  const addressesOf = async (name: string) =>
    (await cluster.get('ingress', name, '-n', 'apps')).status.loadBalancer.ingress;
  const trusting: Record<string, (address: string, port: number) => string[]> = {};
  let applyWarnings: string[];

  beforeAll(async () => {
    const objects = Object.entries(INSTANCES).flatMap(([name, props]) => instanceObjects(name, props));
    const ownNamespaces = ['apps', 'other'].map((name) => ({
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name },
    }));
    const headers = 'http: { middlewares: { mine: { headers: { customRequestHeaders: { X-Mine: mounted } } } } }';
    await cluster.apply([...ownNamespaces, ...objects.filter(({ kind }) => kind === 'Namespace')], {
      serverSide: true,
    });
    await Promise.all([
      cluster.installCrds('gateway-api', 'traefik', 'servicemonitor'),
      cluster.installKubeadmDns(),
      ...['apps', 'other'].map((namespace) => cluster.deployEchoApp({ namespace, ingress: false })),
      ...['full', 'node-port'].map(async (name) => (trusting[name] = await newCertificate(name, 'first'))),
      cluster.apply({
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { name: 'mine', namespace: 'full' },
        data: { 'headers.yaml': headers },
      }),
    ]);
    await cluster.apply(ALL_ROUTES, { serverSide: true });
    applyWarnings = (await cluster.apply(objects, { serverSide: true })).warnings;
    for (const { kind, metadata } of objects.filter(({ kind }) => ['Deployment', 'DaemonSet'].includes(kind))) {
      await cluster.rolloutStatus(`${kind}/${metadata.name}`, metadata.namespace, { timeoutSeconds: 120 });
    }
  });

  // The two slow tests come first, so that the others run beside them.

  test.concurrent('a live install follows changes of expose.type and ports, and gains HTTP/3', async () => {
    const node = cluster.nodeIp('w1');
    const change = async (props: object, address: string, port: number) => {
      await cluster.apply(instanceObjects('changing', props), { serverSide: true });
      await cluster.rolloutStatus('deployment/changing', 'changing', { timeoutSeconds: 90 });
      return served('changing', `https://${address}:${port}/`, { host: 'changing.test', flags: ['-k'] });
    };
    const service = await serviceIp('changing');
    const servicePorts = async () =>
      (await cluster.get('service', 'changing', '-n', 'changing')).spec.ports.map(
        ({ port, protocol, nodePort }) => `${port}/${protocol}${nodePort ? `:${nodePort}` : ''}`,
      );

    const nodePort = { type: 'NodePort', httpPort: 31080, httpsPort: 31443 };
    expect((await change({ expose: nodePort }, node, 31443)).headers['alt-svc']).toBeUndefined();
    expect(await servicePorts()).toEqual(['80/TCP:31080', '443/TCP:31443']);
    await change({ expose: nodePort, http3: true }, node, 31443);
    expect(await servicePorts()).toEqual(['80/TCP:31080', '443/TCP:31443', '443/UDP:31443']);
    await soon('changing', () => speaksQuic(node, 31443));
    await soon('changing', async () => {
      const { headers } = await cluster.request(`https://${node}:31443/`, { host: 'changing.test', flags: ['-k'] });
      expect(headers['alt-svc']).toContain('h3=":31443"');
    });

    await change({ expose: { type: 'LoadBalancer', httpsPort: 9443, externalTrafficPolicy: 'Local' } }, service, 9443);
    await change({ expose: { type: 'HostPort', httpPort: 82, httpsPort: 445 }, http3: true }, node, 445);
    await soon('changing', () => speaksQuic(node, 445));
    const onHost = { healthPort: 18081, metricsPort: 19101 };
    for (const httpsPort of [7443, 7444]) {
      await change({ expose: { type: 'HostNetwork', httpPort: 7080, httpsPort }, ...onHost }, node, httpsPort);
      expect((await pod('changing')).spec).toMatchObject({ hostNetwork: true, securityContext: { runAsUser: 65532 } });
    }
    await change({ expose: { type: 'ClusterIP' } }, service, 443);
    expect(await servicePorts()).toEqual(['80/TCP', '443/TCP']);
  });

  test.concurrent('a renewed certificate is served without a restart, time after time', async () => {
    const before = await pod('node-port');
    const isServed = async (trust: (typeof trusting)[string]) => {
      const options = { host: 'node-port-ingress.test', flags: trust(cluster.nodeIp('w1'), 30443) };
      expect(await statusOf('https://secure.test/', options)).toBe(200);
    };
    await soon('node-port', () => isServed(trusting['node-port']!));
    const second = await newCertificate('node-port', 'second');
    await soon('node-port', () => isServed(second), 150_000);

    const third = await newCertificate('node-port', 'third');
    await soon('node-port', async () => {
      // A change to the pod spares the wait for the kubelet's next round.
      await cluster.kubectl([
        'annotate',
        '--overwrite',
        '-n',
        'node-port',
        `pod/${before.metadata.name}`,
        `at=${Date.now()}`,
      ]);
      await isServed(third);
    });
    expect((await pod('node-port')).status.containerStatuses).toMatchObject([
      { containerID: before.status.containerStatuses[0].containerID },
    ]);
  });

  test.concurrent('the API server admits every object, the ServiceMonitor too, without a warning', async () => {
    expect(applyWarnings).toEqual([]);
    const { spec } = await cluster.get('servicemonitor', 'full', '-n', 'full');
    const selector = Object.entries(spec.selector.matchLabels).map((label) => label.join('='));
    const { items } = await cluster.get('services', '-n', 'full', '-l', selector.join());
    const { port } = items[0].spec.ports.find(({ name }) => name === spec.endpoints[0].port);
    await soon('full', async () => {
      const { body } = await cluster.request(`http://${items[0].spec.clusterIP}:${port}/metrics`);
      expect(body).toContain('traefik_config_reloads_total');
    });
  });

  test.concurrent('the program knows every flag that we can set', async () => {
    const { stdout } = await cluster.run(['traefik', '--help']);
    const known = new Set(stdout.match(/(?<=^\s+--)\S+/gm));
    const ours = [undefined, '192.0.2.1', 'edge.example']
      .flatMap((address) => Object.keys(flags({ ...EVERY_FEATURE, expose: { type: 'LoadBalancer', address } })))
      .map((name) => name.replace(/^entrypoints\.[^.]+/, 'entrypoints.<name>'));
    expect(ours.length).toBeGreaterThan(100);
    expect(ours.filter((name) => !known.has(name))).toEqual([]);
  });

  test.concurrent.each(LONE)('$name serves its own class, in the namespaces that it watches', async (lone) => {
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

  test.concurrent('NodePort serves all four providers on every node', async () => {
    for (const [node, provider] of ['cp1', 'w1'].flatMap((it) => PROVIDERS.map((kind) => [it, kind] as const))) {
      await served('node-port', `http://${cluster.nodeIp(node)}:30080/`, { host: `node-port-${provider}.test` });
    }
  });

  test.concurrent('a DaemonSet on host ports redirects to the public port on every node', async () => {
    for (const node of ['cp1', 'w1'].map((name) => cluster.nodeIp(name))) {
      await served('host-port', `https://${node}:444/`, { host: 'host-port.test', flags: ['-k'] });
      expect(await cluster.request(`http://${node}:81/a?b=c`, { host: 'host-port.test:81' })).toMatchObject({
        status: 301,
        headers: { location: 'https://host-port.test:444/a?b=c' },
      });
    }
  });

  test.concurrent('HostNetwork binds port 80 with runAsRoot, and sees the client', async () => {
    const { body } = await served('host-root', `http://${cluster.nodeIp('w1')}/`, { host: 'host-root.test' });
    expect(parseEcho(body).headers['x-real-ip']).toBe(HOST_IP);
  });

  test.concurrent('HTTPS uses the given certificate, HTTP/2 and no version below the minimum', async () => {
    const trust = trusting.full!(await serviceIp('full'), 443);
    for (const host of ['full.test', 'full-crd.test', 'full-gateway.test']) {
      await served('full', 'https://secure.test/', { host, flags: trust });
    }
    const curl = (...args: string[]) =>
      cluster.tryRun(['curl', '-qsS', '-o', '/dev/null', '-w', '%{http_version}', ...args]);
    expect((await curl(...trust, 'https://secure.test/')).stdout).toBe('2');
    expect((await curl(...trust, '--tls-max', '1.2', 'https://secure.test/')).stderr).toContain(
      'alert protocol version',
    );
    const usual = `https://${await serviceIp('ingress-all')}/`;
    await served('ingress-all', usual, { host: 'ingress-all-apps.test', flags: ['-k', '--tls-max', '1.2'] });
  });

  test.concurrent('only a trusted proxy may name the client, by header or by the PROXY protocol', async () => {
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

  test.concurrent('a TCP and a UDP entry point carry traffic', async () => {
    const address = await serviceIp('full');
    const { body } = await served('full', `http://${address}:8443/`, { host: 'no-http-route.test' });
    expect(parseEcho(body).headers['x-forwarded-for']).toBeUndefined();
    const { answers } = await soon('full', () => cluster.dig(address, 'kubernetes.default.svc.cluster.local'));
    expect(answers).toEqual(['10.96.0.1']);
  });

  test.concurrent('an Ingress of class nginx is rewritten by its annotation', async () => {
    const { body } = await served('full', `http://${await serviceIp('full')}/shop/cart`, { host: 'rewrite.test' });
    expect(parseEcho(body).path).toBe('/cart');
  });

  test.concurrent("Traefik serves beside ingress-nginx's class, then takes it over, and needs it", async () => {
    const theirs = {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'IngressClass',
      metadata: { name: 'nginx-successor', labels: { 'app.kubernetes.io/managed-by': 'Helm' } },
      spec: { controller: 'k8s.io/ingress-nginx' },
    };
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

  test.concurrent("prefixes match whole segments, a user's file is read, and the access log is filtered", async () => {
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

  test.concurrent('the health and metrics ports serve no route, even one that names them, and no API', async () => {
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
    await served('crd-all', `http://${await podIp('crd-all')}:9100/metrics`, {});
  });

  test.concurrent('every way of exposing fills in the status of Ingresses and Gateways', async () => {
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

  test('after all that, no instance has a permission error or any other complaint in its log', async () => {
    const found = await Promise.all(
      Object.keys(INSTANCES).map(async (name) => (await complaints(name)).map((line) => `${name}: ${line}`)),
    );
    // While the kubelet swaps in a renewed certificate, Traefik may meet the new folder unfinished or beside the old.
    const duringRenewal = /^node-port: .*(?:during watcher callback|already configured).*providerName=file/;
    expect(found.flat().filter((line) => !duringRenewal.test(line))).toEqual([]);
  });
});
