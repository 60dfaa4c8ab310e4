import { BUSYBOX_IMAGE, DNS_IP, eventually, HOST_IP, parseEcho, useCluster, type EchoApp } from './harness';

describe('a cluster with kubelets', () => {
  const cluster = useCluster({ nodes: ['cp1', 'worker1'] });
  let app: EchoApp;

  beforeAll(async () => {
    [app] = await Promise.all([cluster.deployEchoApp(), cluster.installKubeadmDns()]);
  });

  it('runs a busybox pod that echoes the path and headers', async () => {
    const { body } = await eventually(() =>
      cluster.request(`http://${app.serviceIp}/a/b?c=d`, { host: app.host, headers: { 'X-Test': 'yes' } }),
    );
    expect(parseEcho(body)).toMatchObject({
      app: 'echo',
      path: '/a/b?c=d',
      headers: { host: 'echo.test', 'x-test': 'yes' },
    });
  });

  it("resolves a Service from a pod's network through kubeadm's DNS", async () => {
    const [pod] = await cluster.pods('app=echo');
    const { answers } = await eventually(() =>
      cluster.dig(DNS_IP, app.serviceName, { tcp: true, from: pod.status.podIP }),
    );
    expect(answers).toEqual([app.serviceIp]);
  });

  it('lets pods reach a server that the test starts, until it is stopped', async () => {
    const code = `require('http').createServer((_, response) => response.end('hello')).listen(8000, () => console.log('up'))`;
    const server = cluster.spawn(['node', '-e', code]);
    await server.waitForOutput(/up/);
    const fetchFromPod = ['exec', 'deployment/echo', '--', 'wget', '-qO-', `http://${HOST_IP}:8000`];
    expect((await cluster.kubectl(fetchFromPod)).stdout).toBe('hello');
    await server.stop();
    expect((await cluster.tryKubectl(fetchFromPod)).stderr).toContain('refused');
  });

  it('stops and starts the API server', async () => {
    await cluster.stopApiServer();
    await expect(cluster.get('nodes')).rejects.toThrow('refused');
    await cluster.startApiServer();
    expect((await cluster.get('nodes')).items).toHaveLength(2);
  });

  it('cuts off and reconnects a node, but not the one that routes Services', async () => {
    const proxyHealth = `http://${cluster.nodeIp('cp1')}:10256/healthz`;
    await cluster.cutOff('cp1');
    await expect(cluster.request(proxyHealth, { flags: ['--max-time', '2'] })).rejects.toThrow('curl');
    await cluster.reconnect('cp1');
    await eventually(async () => expect((await cluster.request(proxyHealth)).status).toBe(200));
    await expect(cluster.cutOff('worker1')).rejects.toThrow('routes the Service range');
  });

  it('counts no loss while the targets serve, and losses once they are gone', async () => {
    const load = {
      dns: { server: DNS_IP, name: app.serviceName },
      http: { url: `http://${app.serviceIp}/` },
      tailMs: 2000,
    };
    const calm = await cluster.underLoad(load, () => cluster.get('nodes'));
    const outage = await cluster.underLoad(load, async () => {
      await cluster.kubectl(['scale', 'deployment/echo', '--replicas=0']);
      await cluster.kubectl(['scale', 'deployment/coredns', '--replicas=0', '-n', 'kube-system']);
      await eventually(() => expect(cluster.request(load.http.url)).rejects.toThrow());
      await eventually(() => expect(cluster.dig(DNS_IP, app.serviceName)).rejects.toThrow());
    });
    for (const kind of ['dns', 'http'] as const) {
      expect(calm[kind].sent).toBeGreaterThan(0);
      expect(calm[kind]).toMatchObject({ lost: 0 });
      expect(outage[kind].lost).toBeGreaterThan(0);
      expect(outage[kind].lastLossMs).toBeGreaterThan(outage[kind].firstLossMs!);
    }
  });
});

describe('a cluster without kubelets', () => {
  const cluster = useCluster({ nodes: [], dualStack: true });

  it('binds a pod to the hand-made node that suits it', async () => {
    await cluster.createNode(
      { name: 'tainted', taints: [{ key: 'reserved', effect: 'NoSchedule' }] },
      { name: 'small', allocatable: { cpu: '100m' } },
      { name: 'suitable' },
    );
    const containers = [{ name: 'main', image: BUSYBOX_IMAGE, resources: { requests: { cpu: '1' } } }];
    await cluster.apply({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'pod' }, spec: { containers } });
    await eventually(async () => expect((await cluster.get('pod/pod')).spec.nodeName).toBe('suitable'));
  });

  it('admits a dual-stack Service', async () => {
    const spec = { ipFamilyPolicy: 'RequireDualStack', ports: [{ port: 80 }] };
    await cluster.apply({ apiVersion: 'v1', kind: 'Service', metadata: { name: 'both' }, spec });
    expect((await cluster.get('service/both')).spec.ipFamilies).toEqual(['IPv4', 'IPv6']);
  });

  describe('with third-party CRDs', () => {
    it('serves their kinds', async () => {
      await cluster.installCrds('gateway-api', 'traefik', 'servicemonitor');
      expect((await cluster.get('httproutes,ingressroutes,servicemonitors')).items).toEqual([]);
    });
  });
});

describe('any cluster', () => {
  const cluster = useCluster({ nodes: [], portable: true });

  it("returns the API server's warnings from an apply", async () => {
    const namespace = 'kube-addons-harness-test';
    const labels = { 'pod-security.kubernetes.io/warn': 'restricted' };
    const template = { spec: { containers: [{ name: 'main', image: BUSYBOX_IMAGE }] } };
    const clean = await cluster.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace, labels } });
    const lax = await cluster.apply(
      { apiVersion: 'v1', kind: 'PodTemplate', metadata: { name: 'lax', namespace }, template },
      { serverSide: true },
    );
    expect(clean.warnings).toEqual([]);
    expect(lax.warnings).toEqual([expect.stringContaining('would violate PodSecurity')]);
  });
});
