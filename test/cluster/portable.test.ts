// The only suite that also runs on the cluster in KUBE_ADDONS_TEST_KUBECONFIG.
import { renderConfig } from '../../src';
import { BUSYBOX_IMAGE, eventually, useCluster } from './harness';
import { OUR_PODS } from './support/stack';

const cluster = useCluster({ nodes: [], portable: true });

test('second instances are admitted without a warning where Pod Security is restricted', async () => {
  const { serverVersion } = JSON.parse((await cluster.kubectl(['version', '-o', 'json'])).stdout);
  const { objects } = renderConfig({
    cluster: { kubernetesVersion: serverVersion.gitVersion },
    placement: { controlPlane: 'allow' },
    coreDns: { name: 'trial-dns', namespace: 'trial-dns', createNamespace: true, autoscaler: true },
    traefik: { name: 'trial-ingress', expose: { type: 'ClusterIP' } },
  });
  const namespaces = objects.filter(({ kind }) => kind === 'Namespace');
  expect(namespaces.map(({ metadata }) => metadata.labels!['pod-security.kubernetes.io/enforce'])).toEqual([
    'restricted',
    'restricted',
  ]);
  expect((await cluster.apply(objects, { serverSide: true })).stderr).toBe('');
  await eventually(async () => {
    expect((await cluster.pods(OUR_PODS, 'trial-dns')).length).toBeGreaterThanOrEqual(2);
    expect(await cluster.pods(OUR_PODS, 'trial-ingress')).toHaveLength(2);
  });
});

test("the harness returns the API server's warnings from an apply", async () => {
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
