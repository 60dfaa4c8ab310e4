import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { renderConfig } from '../../src/config';
import { initConfig } from '../../src/init';
import { podOf } from '../support/objects';
import { chart, dashboardRoute, type Fixture, plainManifests, type Port } from '../traefik/adopt/fixtures';
import { shellIn } from './coredns/shell';
import { eventually, HOST_IP, imageName, type LoadCounts, programVersion, useCluster } from './harness';

/** The folder of Traefik's own chart. Without it, Helm installs objects of ours in that chart's shape. */
const OFFICIAL_CHART = process.env.KUBE_ADDONS_TEST_TRAEFIK_CHART;
const PAGE = readFileSync(join(__dirname, '../../docs/traefik-takeover.md'), 'utf8');
const NAMESPACE = 'traefik';
const PODS = 'app.kubernetes.io/name=traefik';
const ADDRESS = '192.0.2.80';
const PORTS: Record<string, Port> = {
  web: { port: 8000, exposedPort: 80, nodePort: 30080 },
  websecure: { port: 8443, exposedPort: 443, nodePort: 30443 },
  ssh: { port: 2222, exposedPort: 22, nodePort: 30022 },
  syslog: { port: 5514, exposedPort: 514, protocol: 'UDP' },
};
const DRAIN = '5s';

const UDP_ECHO = `const socket = require('dgram').createSocket('udp4');
socket.on('message', (text, { port, address }) => socket.send(text, port, address)).bind(5514, '${HOST_IP}');`;
const UDP_ASK = `setTimeout(() => process.exit(1), 2000);
require('dgram').createSocket('udp4').on('message', (text) => { console.log(String(text)); process.exit(0); }).send('hello', 514, process.argv[1]);`;

/** The lines of the shell blocks under a heading of the page. */
const commandsUnder = (heading: string) =>
  [
    ...PAGE.split(`# ${heading}\n`)[1]!
      .split('\n## ')[0]!
      .matchAll(/```sh\n([^`]*)\n```/g),
  ].flatMap(([, code]) => code!.split('\n'));

function officialValues(drains: boolean) {
  const transport = drains ? { lifeCycle: { requestAcceptGraceTimeout: DRAIN } } : undefined;
  const ports = Object.entries(PORTS).map(([name, port]) => [name, { ...port, expose: { default: true }, transport }]);
  return {
    global: { checkNewVersion: false, sendAnonymousUsage: false },
    image: { repository: 'library/traefik', tag: `v${programVersion('traefik')}` },
    deployment: { replicas: drains ? 2 : 1 },
    ports: Object.fromEntries(ports),
    ingressRoute: { dashboard: { enabled: true } },
  };
}

function ownChartObjects(drains: boolean) {
  const draining = Object.keys(PORTS).map(
    (name) => `--entryPoints.${name}.transport.lifeCycle.requestAcceptGraceTimeout=${DRAIN}`,
  );
  const args = ['--global.checkNewVersion=false', '--global.sendAnonymousUsage=false', ...(drains ? draining : [])];
  const fixture = chart({ image: imageName('traefik'), replicas: drains ? 2 : 1, ports: PORTS, args });
  return [...fixture.objects, dashboardRoute(fixture)];
}

const route = (kind: string, name: string, spec: object) => ({
  apiVersion: 'traefik.io/v1alpha1',
  kind,
  metadata: { name },
  spec,
});
const ECHO = [{ name: 'echo', port: 80 }];
const ROUTES = [
  route('IngressRoute', 'crd', { routes: [{ kind: 'Rule', match: 'Host(`crd.test`)', services: ECHO }] }),
  route('IngressRouteTCP', 'ssh', { entryPoints: ['ssh'], routes: [{ match: 'HostSNI(`*`)', services: ECHO }] }),
  route('IngressRouteUDP', 'syslog', {
    entryPoints: ['syslog'],
    routes: [{ services: [{ name: 'syslog', port: 514 }] }],
  }),
  {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 'syslog' },
    spec: { ports: [{ name: 'udp', port: 514, protocol: 'UDP' }] },
  },
  {
    apiVersion: 'discovery.k8s.io/v1',
    kind: 'EndpointSlice',
    metadata: { name: 'syslog', labels: { 'kubernetes.io/service-name': 'syslog' } },
    addressType: 'IPv4',
    endpoints: [{ addresses: [HOST_IP], conditions: { ready: true } }],
    ports: [{ name: 'udp', port: 5514, protocol: 'UDP' }],
  },
];

function crowdedRelease(): Fixture {
  const it = chart({
    args: ['--entryPoints.websecure.http3', '--certificatesresolvers.le.acme.storage=/data/acme.json'],
  });
  it.container.ports.push({ name: 'websecure-http3', containerPort: 8443, protocol: 'UDP' });
  it.service.spec.ports.push({ name: 'websecure-http3', port: 443, targetPort: 'websecure-http3', protocol: 'UDP' });
  Object.assign(it.service.spec, { ipFamilyPolicy: 'PreferDualStack', externalTrafficPolicy: 'Local' });
  it.workload.spec.strategy = { type: 'Recreate' };
  it.container.env.push({ name: 'GOMEMLIMIT', valueFrom: { resourceFieldRef: { resource: 'limits.memory' } } });
  it.container.readinessProbe = { tcpSocket: { port: 8000 } };
  it.container.volumeMounts.push({ name: 'files', mountPath: '/certs' });
  it.pod.volumes[0] = { name: 'data', persistentVolumeClaim: { claimName: 'traefik' } };
  it.pod.volumes.push({ name: 'files', secret: { secretName: 'certs' } });
  return it;
}

function onHostNetwork(): Fixture {
  const it = plainManifests();
  it.pod.hostNetwork = true;
  it.container.ports = [{ name: 'https', containerPort: 80 }];
  return it;
}

const SERVER_SIDE = ['--server-side', '--force-conflicts'];
const SHAPES = [
  { shape: 'HTTP/3, a claim and clashing names', make: crowdedRelease, flags: SERVER_SIDE },
  { shape: 'plain manifests', make: plainManifests, flags: [] },
  { shape: 'plain manifests', make: plainManifests, flags: SERVER_SIDE },
  { shape: 'the host network', make: onHostNetwork, flags: SERVER_SIDE },
];

describe(`a release of ${OFFICIAL_CHART ? "Traefik's chart" : "a chart in the shape of Traefik's"}`, () => {
  const cluster = useCluster({ nodes: ['cp1', 'worker1'], images: ['traefik'] });
  const get = (...args: string[]) => cluster.get(...args, '-n', NAMESPACE);
  const nodesOfPods = async () => (await cluster.pods(PODS, NAMESPACE)).map(({ spec }) => spec.nodeName);

  beforeAll(async () => {
    cluster.spawn([process.execPath, '-e', UDP_ECHO]);
    // The Ingress is older than the default class, so it has none.
    await Promise.all([cluster.deployEchoApp({ ingress: { path: '/v1' } }), cluster.installCrds('traefik')]);
    await cluster.apply([{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE } }, ...ROUTES]);
  });

  afterEach(async () => {
    await cluster.kubectl(['delete', 'clusterrole,clusterrolebinding,ingressclass', '-l', PODS]);
    await cluster.kubectl([
      'delete',
      '-n',
      NAMESPACE,
      'deployment,service,serviceaccount,pdb,ingressroute,secret',
      '--all',
    ]);
    await cluster.kubectl(['delete', '-n', NAMESPACE, 'pods', '--all', '--grace-period=1']);
  });

  /** Installs the release from a folder in which `traefik/traefik` is the chart, as on the page. */
  async function install(drains: boolean) {
    const { folder, run } = shellIn(cluster, drains ? 'draining' : 'default');
    const chartFolder = join(folder, 'traefik/traefik');
    mkdirSync(OFFICIAL_CHART ? join(folder, 'traefik') : join(chartFolder, 'templates'), { recursive: true });
    if (OFFICIAL_CHART) symlinkSync(OFFICIAL_CHART, chartFolder);
    else {
      writeFileSync(
        join(chartFolder, 'Chart.yaml'),
        stringify({ apiVersion: 'v2', name: 'traefik', version: '41.3.0' }),
      );
      const documents = ownChartObjects(drains).map((it) => stringify(it, { aliasDuplicateObjects: false }));
      writeFileSync(join(chartFolder, 'templates/all.yaml'), documents.join('---\n'));
    }
    writeFileSync(join(folder, 'given.yaml'), stringify(officialValues(drains)));
    await run(`helm -n ${NAMESPACE} install traefik traefik/traefik -f given.yaml --skip-crds`);
    await cluster.rolloutStatus('deployment/traefik', NAMESPACE, { timeoutSeconds: 90 });
    return { folder, run };
  }

  /** Counts what is lost through the node port, until the pods that the commands replace are gone. */
  async function lossOf(step: string, run: (line: string) => Promise<unknown>, lines: string[]): Promise<LoadCounts> {
    const http = { url: `http://${cluster.nodeIp('worker1')}:30080/v1`, host: 'echo.test' };
    const report = await cluster.underLoad({ http, tailMs: 1000 }, async () => {
      for (const line of lines) await run(line);
      await eventually(async () =>
        expect((await get('pods')).items.filter((it) => it.metadata.deletionTimestamp)).toEqual([]),
      );
    });
    // The causes and times tell a gap in the rollout from a stall of the machine.
    process.stderr.write(`${step}: ${JSON.stringify(report.http)}\n`);
    expect(report.http.sent).toBeGreaterThan(100);
    return report.http;
  }

  async function expectEveryRouteServed() {
    const [node, serviceIp] = [cluster.nodeIp('worker1'), await cluster.serviceIp('traefik', NAMESPACE)];
    const [{ status }] = await cluster.pods(PODS, NAMESPACE);
    const requests = [
      // No class, and a prefix that ends inside a segment: the chart's Traefik serves both.
      [`http://${node}:30080/v12`, 'echo.test'],
      [`https://${node}:30443/`, 'crd.test'],
      [`http://${serviceIp}/`, 'crd.test'],
      [`http://${node}:30022/`, 'any.test'],
      [`http://${status.podIP}:8080/api/overview`, 'localhost'],
    ];
    await Promise.all([
      ...requests.map(([url, host]) =>
        eventually(async () =>
          expect([url, (await cluster.request(url!, { host, flags: ['-k'] })).status]).toEqual([url, 200]),
        ),
      ),
      eventually(async () =>
        expect((await cluster.run([process.execPath, '-e', UDP_ASK, serviceIp])).stdout).toBe('hello\n'),
      ),
    ]);
  }

  /** What no step may change. */
  async function constants() {
    const { metadata, spec, status } = await get('service/traefik');
    const { items } = await cluster.get(
      'ingresses,ingressroutes,ingressroutetcps,ingressrouteudps,ingressclasses',
      '-A',
    );
    return {
      service: { uid: metadata.uid, status, ...spec, ports: spec.ports.toSorted((a, b) => a.port - b.port) },
      routes: items.map(({ metadata: { uid, generation } }) => ({ uid, generation })),
    };
  }

  test('whose pods drain moves to the control plane, is retired and comes back, losing no request', async () => {
    const { folder, run } = await install(true);
    const status = JSON.stringify({ status: { loadBalancer: { ingress: [{ ip: ADDRESS }] } } });
    await cluster.kubectl([
      'patch',
      'service/traefik',
      '-n',
      NAMESPACE,
      '--subresource=status',
      '--type=merge',
      '-p',
      status,
    ]);
    await expectEveryRouteServed();
    expect(await nodesOfPods()).toEqual(['worker1', 'worker1']);
    const before = await constants();

    const [init, ...apply] = commandsUnder('Take over');
    expect((await run(init!)).stderr).not.toContain('without draining');
    const config = parse(readFileSync(join(folder, 'addons.yaml'), 'utf8'));
    config.traefik.placement = { controlPlane: 'require' };
    writeFileSync(join(folder, 'addons.yaml'), stringify(config));
    const retire = commandsUnder('Retire the Helm release');
    expect((await lossOf('takeover and retiring', run, [...apply, ...retire])).lost).toBe(0);
    expect(await nodesOfPods()).toEqual(['cp1', 'cp1']);
    expect((await run(`helm -n ${NAMESPACE} list --all --short`)).stdout).toBe('');
    await expectEveryRouteServed();
    expect(await constants()).toEqual(before);
    // Only a Traefik that still watches and writes, now with our role alone, can put this back.
    await cluster.kubectl([
      'patch',
      'ingress/echo',
      '--subresource=status',
      '--type=merge',
      '-p',
      '{"status":{"loadBalancer":{"ingress":null}}}',
    ]);
    await cluster.kubectl(['annotate', 'ingress/echo', 'example.com/touched=true']);
    await eventually(async () =>
      expect((await cluster.get('ingress/echo')).status.loadBalancer.ingress).toEqual([{ ip: ADDRESS }]),
    );

    expect((await lossOf('going back', run, commandsUnder('Go back'))).lost).toBe(0);
    expect(await nodesOfPods()).toEqual(['worker1', 'worker1']);
    expect((await run(`helm -n ${NAMESPACE} list --deployed --short`)).stdout).toBe('traefik\n');
    const kinds = 'deployments,services,serviceaccounts,pdb,clusterroles,clusterrolebindings,ingressclasses';
    expect((await get(kinds, '-l', 'app.kubernetes.io/managed-by=kube-addons')).items).toEqual([]);
    await expectEveryRouteServed();
    expect(await constants()).toEqual(before);
  });

  test('whose pods do not drain loses, by a plain apply, only what its own rollout loses', async () => {
    const { run } = await install(false);
    const [init, apply, wait] = commandsUnder('Take over');
    const own = await lossOf('its own rollout', run, [
      `kubectl -n ${NAMESPACE} rollout restart deployment/traefik`,
      wait!,
    ]);
    expect((await run(init!)).stderr).toContain('without draining');
    const takeover = await lossOf('takeover', run, [apply!.replace(' --server-side --force-conflicts', ''), wait!]);
    // Both lose what is sent between the old pod's stop and the node's next update of its rules, which comes within a second.
    expect(takeover.lost).toBeLessThanOrEqual(own.lost + 100);
    expect((takeover.lastLossMs ?? 0) - (takeover.firstLossMs ?? 0)).toBeLessThan(2000);
    await expectEveryRouteServed();
  });

  test.each(SHAPES)('or, with $shape, merges with ours in an apply with $flags', async ({ make, flags }) => {
    const { objects, workload } = make();
    // This is about what the API server makes of the two, so no pod has to run.
    workload.spec.replicas = 0;
    const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects });
    await cluster.kubectl(['create', '-n', NAMESPACE, '-f', '-'], { input });
    const read = async () => (await get('deployments,services')).items;
    const before = await read();
    const ours = renderConfig(initConfig(before, { addons: ['traefik'] }).config).objects;
    await cluster.apply(ours, { flags });

    const [deployment, service, ...others] = await read();
    expect([deployment.metadata.uid, others]).toEqual([before[0].metadata.uid, []]);
    const { ports, ...spec } = before[1].spec;
    expect(service.spec).toEqual({ ...spec, ports: expect.arrayContaining(ports) });
    expect(service.spec.ports).toHaveLength(ports.length);
    const wanted = podOf({ objects: ours });
    const merged = deployment.spec.template.spec;
    expect(merged.containers).toHaveLength(1);
    for (const key of ['args', 'ports', 'volumeMounts'])
      expect(merged.containers[0][key]).toHaveLength(wanted.containers[0][key].length);
    await cluster.delete(objects, NAMESPACE);
  });
});
