import { renderCoreDns, renderTraefik } from '../../src';
import { DISTRIBUTION_NAMES } from '../../src/distributions/table';
import { NODE_LAYOUTS } from '../support/node-layouts';
import { eventually, useCluster } from './harness';
import { whyPending } from './support/stack';

const cluster = useCluster({ nodes: [] });
const ROOMY = { cpu: '64', memory: '256Gi' };

/** Where the real scheduler puts an add-on's pods, among the nodes of one layout. */
async function placed(layout: string, name: string, props: any, render: any = renderTraefik) {
  const placement = { ...props.placement, nodeSelector: { layout, ...props.placement?.nodeSelector } };
  const own = render === renderTraefik ? { expose: { type: 'ClusterIP' } } : { namespace: name, createNamespace: true };
  const { objects } = render({ ...own, ...props, name, placement });
  const { warnings } = await cluster.apply(
    objects.filter(({ kind }) => /^(Namespace|ServiceAccount|Deployment)$/.test(kind)),
  );
  const nodes = await eventually(async () => {
    const pods = await cluster.pods(`app.kubernetes.io/instance=${name}`, name);
    expect(pods.filter((pod) => pod.spec.nodeName ?? whyPending(pod))).toHaveLength(2);
    return pods.map((pod) => pod.spec.nodeName?.replace(`${layout}-`, '') ?? 'Pending').sort();
  });
  return { nodes, warnings };
}

test('every distribution has a layout', () => {
  expect(new Set(NODE_LAYOUTS.map((layout) => layout.cluster.distribution))).toEqual(new Set(DISTRIBUTION_NAMES));
});

test.each(NODE_LAYOUTS)('$name: each mode lands where it says', async ({ name, cluster: facts, controlPlane }) => {
  await cluster.createNode(
    { name: `${name}-worker`, labels: { layout: name }, allocatable: ROOMY },
    ...(controlPlane
      ? [
          {
            ...controlPlane,
            name: `${name}-cp`,
            labels: { ...controlPlane.labels, layout: name, only: 'cp' },
            allocatable: ROOMY,
          },
        ]
      : []),
  );
  const run = (mode: string, suffix = '', rest = {}, render?) =>
    placed(name, `${name}-${mode}${suffix}`, { cluster: facts, placement: { controlPlane: mode, ...rest } }, render);

  if (!controlPlane) {
    const results = await Promise.all(['allow', 'prefer', 'avoid'].map((mode) => run(mode)));
    expect(results).toEqual(Array(3).fill({ nodes: ['worker', 'worker'], warnings: [] }));
    return;
  }
  const forced = { nodeSelector: { only: 'cp' } };
  const [require, dns, prefer, allow, avoid, plain] = await Promise.all([
    run('require'),
    run('require', '-dns', {}, renderCoreDns),
    run('prefer', '', { spread: 'none' }),
    run('allow', '', forced),
    run('avoid'),
    run('default', '', forced),
  ]);
  for (const { nodes } of [require, dns, prefer, allow]) expect(nodes).toEqual(['cp', 'cp']);
  expect(avoid.nodes).toEqual(['worker', 'worker']);
  expect(plain.nodes).toEqual(controlPlane.taints.length > 0 ? ['Pending', 'Pending'] : ['cp', 'cp']);
  // Only where the old key is the only label do we select by it, and the API server warns of that.
  const hasNewerLabel = Object.keys(controlPlane.labels).some((key) => key !== 'node-role.kubernetes.io/master');
  expect(allow.warnings).toEqual([]);
  expect(require.warnings).toHaveLength(hasNewerLabel ? 0 : 1);
});

describe('on kubeadm nodes', () => {
  const CP = 'node-role.kubernetes.io/control-plane';
  const node = (layout: string, name: string, extra: any = {}) => ({
    name: `${layout}-${name}`,
    labels: { layout, ...(name.startsWith('cp') && { [CP]: '' }), ...extra.labels },
    taints: [...(name.startsWith('cp') ? [{ key: CP, effect: 'NoSchedule' }] : []), ...(extra.taints ?? [])],
    unschedulable: extra.unschedulable,
    allocatable: ROOMY,
  });

  test('a hard spread does not count the tainted node as an empty domain', async () => {
    await cluster.createNode(node('spread', 'cp'), node('spread', 'worker'));
    expect((await placed('spread', 'spread', { placement: { spread: 'require' } })).nodes).toEqual([
      'worker',
      'worker',
    ]);
  });

  test('pods keep off cordoned and unreachable control plane nodes', async () => {
    const unreachable = { taints: [{ key: 'node.kubernetes.io/unreachable', effect: 'NoSchedule' }] };
    await cluster.createNode(
      node('sick', 'cp1', { unschedulable: true }),
      node('sick', 'cp2', unreachable),
      node('sick', 'cp3'),
    );
    expect((await placed('sick', 'sick', { placement: { controlPlane: 'require' } })).nodes).toEqual(['cp3', 'cp3']);
  });

  test("require joins each of the user's node terms", async () => {
    const rack = (name: string) => ({ labels: { rack: name } });
    await cluster.createNode(
      node('terms', 'cp1', rack('b')),
      node('terms', 'cp2', rack('c')),
      node('terms', 'worker', rack('a')),
    );
    const nodeSelectorTerms = ['a', 'b'].map((name) => ({
      matchExpressions: [{ key: 'rack', operator: 'In', values: [name] }],
    }));
    const affinity = { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } };
    expect((await placed('terms', 'terms', { placement: { controlPlane: 'require', affinity } })).nodes).toEqual([
      'cp1',
      'cp1',
    ]);
  });

  test('tolerateUninitialized starts DNS before the cloud provider has seen the nodes', async () => {
    const taints = [{ key: 'node.cloudprovider.kubernetes.io/uninitialized', value: 'true', effect: 'NoSchedule' }];
    await cluster.createNode(node('cloud', 'cp', { taints }));
    const dns = (name: string, tolerateUninitialized: boolean) =>
      placed('cloud', name, { placement: { controlPlane: 'allow', tolerateUninitialized } }, renderCoreDns);
    expect((await dns('cloud-waits', false)).nodes).toEqual(['Pending', 'Pending']);
    expect((await dns('cloud-starts', true)).nodes).toEqual(['cp', 'cp']);
  });
});
