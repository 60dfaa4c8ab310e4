// Each finding is predicted from a snapshot of the real cluster, then seen to happen, and then its remedy is seen to work.
import { checkManifests } from '../../src/check';
import { BUSYBOX_IMAGE, eventually, useCluster } from './harness';

const cluster = useCluster({ nodes: ['cp1', 'worker1'], images: [] });

function deployment(
  name: string,
  { labels = { app: name } as object, ports = [] as object[], revision = '1', strategy = {} } = {},
) {
  const container = {
    name,
    image: BUSYBOX_IMAGE,
    command: ['sleep', '3600'],
    env: [{ name: 'REVISION', value: revision }],
    ports,
  };
  const spec = { terminationGracePeriodSeconds: 1, containers: [container] };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, namespace: 'default' },
    spec: { replicas: 1, strategy, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
}

async function predict(...manifests: object[]) {
  const { stdout } = await cluster.kubectl([
    'get',
    'nodes,namespaces,pods,services,deployments,poddisruptionbudgets',
    '-A',
    '-o',
    'yaml',
  ]);
  return checkManifests(manifests, stdout).findings;
}

const rulesOf = async (...manifests: object[]) => (await predict(...manifests)).map(({ rule }) => rule);

test('a stalled rollout', async () => {
  const ports = [{ containerPort: 8080, hostPort: 8080 }];
  const [first, second] = ['1', '2'].map((revision) => deployment('stall', { ports, revision }));
  expect(await predict(first!)).toMatchObject([
    { rule: 'stalled-rollout', message: expect.stringMatching(/^Its next/) },
  ]);
  await cluster.apply(first!);
  await cluster.rolloutStatus('deployment/stall');

  expect(await predict(second!)).toMatchObject([{ rule: 'stalled-rollout', message: expect.stringMatching(/^This/) }]);
  await cluster.apply(second!);
  await eventually(async () => {
    const messages = (await cluster.pods('app=stall'))
      .flatMap(({ status }) => status.conditions ?? [])
      .map(({ message }) => message);
    expect(messages).toContainEqual(expect.stringContaining("didn't have free ports"));
  });
  await expect(cluster.rolloutStatus('deployment/stall', 'default', { timeoutSeconds: 5 })).rejects.toThrow(
    'did not roll out',
  );

  const mended = deployment('stall', {
    ports,
    revision: '2',
    strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } },
  });
  expect(await rulesOf(mended)).toEqual([]);
  await cluster.apply(mended);
  await cluster.rolloutStatus('deployment/stall');
  await cluster.delete(mended);
});

test('an immutable selector and cluster IP', async () => {
  const service = (clusterIP: string) => ({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 'fixed', namespace: 'default' },
    spec: { clusterIP, ports: [{ port: 80 }] },
  });
  const live = [deployment('fixed'), service('10.96.0.77')];
  await cluster.apply(live, { serverSide: true });
  expect(await rulesOf(...live)).toEqual([]);

  const changed = [deployment('fixed', { labels: { app: 'fixed', tier: 'web' } }), service('10.96.0.78')];
  expect(await rulesOf(...changed)).toEqual(['immutable-selector', 'immutable-cluster-ip']);
  const { status, stderr } = await cluster.tryApply(changed, { serverSide: true });
  expect(status).not.toBe(0);
  expect(stderr).toMatch(/spec\.selector.*field is immutable/);
  expect(stderr).toMatch(/spec\.clusterIPs.*may not change once set/);
  await cluster.delete(live);
});

test('a blocked drain', async () => {
  const budget = (limit: object) => ({
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: { name: 'guarded', namespace: 'default' },
    spec: { selector: { matchLabels: { app: 'guarded' } }, ...limit },
  });
  const drain = (seconds: number) =>
    cluster.tryKubectl(['drain', 'worker1', '--pod-selector=app=guarded', `--timeout=${seconds}s`]);
  const blocking = [deployment('guarded'), budget({ minAvailable: 1 })];
  expect(await rulesOf(...blocking)).toEqual(['blocked-drain']);
  expect(await rulesOf(deployment('guarded'), budget({ maxUnavailable: 1 }))).toEqual([]);
  await cluster.apply(blocking);
  await cluster.rolloutStatus('deployment/guarded');
  await eventually(async () => (await cluster.get('pdb/guarded')).status.currentHealthy === 1);

  const { status, stderr } = await drain(8);
  expect(status).not.toBe(0);
  expect(stderr).toContain("would violate the pod's disruption budget");

  await cluster.apply(budget({ maxUnavailable: 1 }));
  expect((await drain(120)).status).toBe(0);
});
