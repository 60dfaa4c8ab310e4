import { renderConfig, toYaml } from '../../src';
import { eventually, useCluster } from './harness';
import { OUR_PODS, stack, whyPending } from './support/stack';

/** What an apply can change. Status, and what controllers record beside it, moves by itself. */
async function appliedState(cluster, yaml: string) {
  const { stdout } = await cluster.kubectl(['get', '-f', '-', '-o', 'json', '--show-managed-fields'], { input: yaml });
  return JSON.parse(stdout).items.map(({ status, metadata, ...rest }) => ({
    ...rest,
    name: metadata.name,
    generation: metadata.generation,
    labels: metadata.labels,
    lastWrite: metadata.managedFields.find(({ manager }) => manager.startsWith('kubectl')),
  }));
}

async function expectQuietAndStable(cluster, yaml: string, serverSide: boolean) {
  expect((await cluster.apply(yaml, { serverSide })).stderr).toBe('');
  const first = await appliedState(cluster, yaml);
  // A write shows in its manager's time stamp, which counts whole seconds.
  await new Promise((resolve) => setTimeout(resolve, 1100));
  expect((await cluster.apply(yaml, { serverSide })).stderr).toBe('');
  expect(await appliedState(cluster, yaml)).toEqual(first);
}

describe.each([
  ['client-side', false],
  ['server-side', true],
])('%s apply on an empty cluster', (_, serverSide) => {
  const cluster = useCluster({ nodes: [] });

  test.concurrent('one succeeds with no warning, and a second changes nothing', async () => {
    const coreDns = { autoscaler: true, networkPolicy: true, resources: { requests: { cpu: 0.5, memory: '0.25Gi' } } };
    await expectQuietAndStable(cluster, stack('require', { coreDns }), serverSide);
  });

  test.concurrent.each(['HostPort', 'HostNetwork', 'NodePort', 'LoadBalancer'] as const)(
    'so does Traefik with %s',
    async (type) => {
      const traefik = { name: type.toLowerCase(), expose: { type, runAsRoot: type === 'HostNetwork' } };
      await expectQuietAndStable(
        cluster,
        toYaml(renderConfig({ placement: { controlPlane: 'avoid' }, traefik }).objects),
        serverSide,
      );
    },
  );
});

describe('a control plane node of 2 cores and 4 GiB', () => {
  const cluster = useCluster({ nodes: [] });

  test('holds the defaults, with a surge pod each, beside 650m of control plane pods', async () => {
    await cluster.createNode({
      name: 'cp1',
      labels: { 'node-role.kubernetes.io/control-plane': '' },
      taints: [{ key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' }],
      allocatable: { cpu: '2', memory: '3800Mi' },
    });
    const resources = { requests: { cpu: '650m', memory: '100Mi' } };
    await cluster.apply({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'control-plane', namespace: 'kube-system' },
      spec: {
        nodeName: 'cp1',
        priorityClassName: 'system-node-critical',
        containers: [{ name: 'all', image: 'unused', resources }],
      },
    });
    await cluster.apply(stack('require'), { serverSide: true });
    await eventually(async () => expect(await cluster.pods(OUR_PODS)).toHaveLength(4));
    // No pod becomes ready without a kubelet, so each rollout stays at its surge pod.
    const podAnnotations = { revision: '2' };
    await cluster.apply(stack('require', { coreDns: { podAnnotations }, traefik: { podAnnotations } }), {
      serverSide: true,
    });
    await eventually(async () => {
      const pods = await cluster.pods(OUR_PODS);
      expect(pods.map((pod) => pod.spec.nodeName ?? whyPending(pod))).toEqual(Array(6).fill('cp1'));
    });
  });
});
