import { toYaml } from '../../src';
import { CONTROL_PLANE_KEY } from '../../src/kube/well-known';
import { render, REQUIRE } from '../ingress-gce/support';
import { BUSYBOX_IMAGE, describeWithPrograms, eventually, imageName, useCluster } from './harness';
import { GOOGLE, startGoogleMock } from './support/google';

const NODES = ['cp1', 'worker1'];
// Each node has a /run of its own, so these files are on cp1 alone.
const HOST_FOLDER = '/run/google';
const GROUP_ID = 2034;
const LEASES = ['ingress-gce-lock', 'ingress-gce-neg-lock', 'l4-lb-controller-gce-lock'];

describeWithPrograms(['glbc', '404-server-with-metrics'], 'the real ingress-gce, against a mock of Google', () => {
  const cluster = useCluster({ nodes: NODES, images: ['glbc', 'default-backend'] });
  let google: Awaited<ReturnType<typeof startGoogleMock>>;

  async function writeHostFiles() {
    const script =
      'umask 077; printf %s "$ROOT_KEY" >root.json; printf %s "$CONF" >gce.conf; printf %s "$GROUP_KEY" >group.json; ' +
      `chgrp ${GROUP_ID} group.json; chmod 640 group.json`;
    const files = {
      ROOT_KEY: google.keyOf('root-file@test'),
      GROUP_KEY: google.keyOf('group-file@test'),
      CONF: google.gceConfWithTokenUrl,
    };
    const container = {
      name: 'write',
      image: BUSYBOX_IMAGE,
      command: ['sh', '-ec', script],
      workingDir: '/host',
      env: Object.entries(files).map(([name, value]) => ({ name, value })),
      volumeMounts: [{ name: 'host', mountPath: '/host' }],
    };
    await cluster.apply({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'write-files', namespace: 'default' },
      spec: {
        nodeName: 'cp1',
        restartPolicy: 'Never',
        tolerations: [{ key: CONTROL_PLANE_KEY, operator: 'Exists' }],
        containers: [container],
        volumes: [{ name: 'host', hostPath: { path: HOST_FOLDER, type: 'DirectoryOrCreate' } }],
      },
    });
    await cluster.kubectl(['wait', '--for=jsonpath={.status.phase}=Succeeded', '--timeout=120s', 'pod/write-files']);
  }

  beforeAll(async () => {
    google = await startGoogleMock(cluster);
    const setProviderId = (node: string) => {
      const spec = { providerID: `gce://${GOOGLE.project}/${GOOGLE.zone}/${node}` };
      return cluster.kubectl(['patch', 'node', node, '-p', JSON.stringify({ spec })]);
    };
    await Promise.all([...NODES.map(setProviderId), writeHostFiles()]);
    await cluster.kubectl(['create', 'service', 'nodeport', 'shop', '--tcp=80:8080']);
  });

  const controllerPods = (name: string) => cluster.pods('app.kubernetes.io/component=server', name);
  const logOf = async ({ metadata }: any) =>
    (await cluster.tryKubectl(['logs', '-n', metadata.namespace, metadata.name])).stdout;
  const leaders = async (): Promise<string[]> =>
    (await cluster.get('leases', ...LEASES, '-n', 'kube-system')).items.map(
      ({ spec }: any) => spec.holderIdentity.split('_')[0],
    );

  /** Runs a check while a controller is installed, and shows the controller's log if it fails. */
  async function withController(name: string, props: object, check: () => Promise<void>) {
    const { objects, warnings } = render({
      name,
      image: imageName('glbc'),
      version: '1.41.1',
      defaultBackend: { image: imageName('default-backend'), replicas: 1 },
      apiEndpoint: google.apiEndpoint,
      patch: { workload: google.workloadPatch },
      // By default it waits a second after each of some twenty operations.
      extraArgs: ['--gce-operation-poll-interval=10ms'],
      replicas: 1,
      ...props,
    });
    expect(warnings).toEqual([]);
    const secret = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'glbc-key', namespace: name },
      stringData: { 'key.json': google.keyOf('secret@test') },
    };
    await cluster.apply(toYaml([...objects, google.certificateIn(name), secret]), { serverSide: true });
    const logs = async () => (await Promise.all((await controllerPods(name)).map(logOf))).join('\n');
    try {
      await cluster.rolloutStatus(`deployment/${name}`, name, { timeoutSeconds: 90 });
      await check();
      expect((await logs()).match(/^.*(?:forbidden|permission denied).*$/gim)).toBeNull();
    } catch (error) {
      throw new Error(`${(error as Error).message}\n${(await logs()).slice(-6000)}`, { cause: error });
    } finally {
      // Its permissions stay, so that it can give up its Leases as it stops.
      await cluster.kubectl(['delete', 'deployment', name, '-n', name, '--cascade=foreground']);
    }
  }

  /** Makes an Ingress and deletes it again. Gives the calls to Compute Engine that this took. */
  async function balanceAnIngress(name: string) {
    const before = google.calls().length;
    const rule = `--rule=${name}.test/*=shop:80`;
    await cluster.kubectl(['create', 'ingress', name, rule, '--annotation=kubernetes.io/ingress.class=gce']);
    await eventually(
      async () => {
        const { status } = await cluster.get('ingress', name);
        expect(status.loadBalancer.ingress).toEqual([{ ip: GOOGLE.address }]);
      },
      { timeoutMs: 90_000 },
    );
    await cluster.kubectl(['delete', 'ingress', name, '--timeout=90s']);
    return google
      .calls()
      .slice(before)
      .filter(({ path }) => path.startsWith('/compute/'));
  }

  const stated = { project: GOOGLE.project, zone: GOOGLE.zone, network: GOOGLE.network };
  const hostFile = (file: string, more = {}) => ({
    ...REQUIRE,
    credentials: { type: 'HostFile', path: `${HOST_FOLDER}/${file}`, ...more },
  });
  const wholeConf = { ...hostFile('gce.conf', { holds: 'gce.conf' }), apiEndpoint: undefined, nodeTags: undefined };

  test.each([
    ['secret', stated, 'secret@test', 'worker1', false],
    ['root-file', { ...stated, ...hostFile('root.json') }, 'root-file@test', 'cp1', false],
    ['group-file', hostFile('group.json', { groupId: GROUP_ID }), 'group-file@test', 'cp1', true],
    ['whole-conf', wholeConf, 'token-url', 'cp1', true],
    ['instance', { credentials: { type: 'NodeServiceAccount' } }, 'instance', 'worker1', true],
  ])('%s: signs in, and makes and removes a load balancer', async (name, props, token, node, usesMetadata) => {
    const before = google.calls().length;
    await withController(name, props, async () => {
      const calls = await balanceAnIngress(name);
      expect([...new Set(calls.map((call) => call.token))]).toEqual([token]);
      const bodyOf = (end: string) => calls.find(({ verb, path }) => verb === 'POST' && path.endsWith(end))?.body;
      expect(bodyOf('/urlMaps')).toContain(`${name}.test`);
      expect(bodyOf('/forwardingRules')).toContain('targetHttpProxies');
      expect(bodyOf('/addInstances')).toContain('instances/worker1');
      expect(calls.filter(({ verb, path }) => verb === 'DELETE' && path.includes('/forwardingRules/'))).not.toEqual([]);

      const asked = google.calls().slice(before);
      expect(asked.some(({ path }) => path.startsWith('/computeMetadata/'))).toBe(usesMetadata);
      expect((await controllerPods(name)).map(({ spec }) => spec.nodeName)).toEqual([node]);
    });
  });

  test('two replicas elect leaders, and one takes over when the other stops', async () => {
    await withController('pair', { ...stated, replicas: 2 }, async () => {
      const podNames = async () => (await controllerPods('pair')).map(({ metadata }) => metadata.name);
      const [first] = await eventually(async () => {
        const holders = await leaders();
        expect(await podNames()).toEqual(expect.arrayContaining(holders));
        return holders;
      });
      await cluster.kubectl(['delete', 'pod', first!, '-n', 'pair']);
      await eventually(async () => expect(await podNames()).toEqual(expect.arrayContaining(await leaders())));
      expect(await leaders()).not.toContain(first);

      await cluster.rolloutStatus('deployment/pair-default-backend', 'pair');
      const backend = await cluster.serviceIp('pair-default-backend', 'pair');
      await eventually(async () => expect((await cluster.request(`http://${backend}/nothing`)).status).toBe(404));
    });
  });
});
