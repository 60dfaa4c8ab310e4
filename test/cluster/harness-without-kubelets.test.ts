import { BUSYBOX_IMAGE, eventually, useCluster } from './harness';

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

it('gives the next suite a new cluster when a reset cannot bring back what is missing', async () => {
  await cluster.kubectl(['delete', 'clusterrole/system:heapster']);
  const { uid } = (await cluster.get('namespace/kube-system')).metadata;
  await cluster.stop();
  await cluster.start('the test of the reset');
  expect((await cluster.get('namespace/kube-system')).metadata.uid).not.toBe(uid);
  await cluster.get('clusterrole/system:heapster');
});
