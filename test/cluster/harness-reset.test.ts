import { BUSYBOX_IMAGE, eventually, useCluster } from './harness';

const cluster = useCluster({ nodes: ['cp1', 'worker1'], images: [] });

const identity = async () => (await cluster.get('namespace/kube-system')).metadata.uid;

async function nextSuite() {
  await cluster.stop();
  await cluster.start('the test of the reset');
}

const podOnHostPort = (name: string, image: string) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name, namespace: 'left', finalizers: ['test.example/never'] },
  spec: {
    nodeName: 'worker1',
    terminationGracePeriodSeconds: 600,
    containers: [{ name, image, command: ['httpd', '-f'], ports: [{ containerPort: 80, hostPort: 8080 }] }],
  },
});

async function serveOnHostPort(image: string) {
  await cluster.kubectl(['create', 'namespace', 'left']);
  await eventually(() => cluster.apply(podOnHostPort('web', image)));
  await eventually(() => cluster.request(`http://${cluster.nodeIp('worker1')}:8080/`), { timeoutMs: 60_000 });
}

test('the next suite gets the same cluster, without what this one made or changed', async () => {
  const KINDS = 'namespaces,pods,services,configmaps,clusterroles,crds,priorityclasses';
  const state = async () => ({
    identity: await identity(),
    names: (await cluster.kubectl(['get', KINDS, '-A', '-o', 'name'])).stdout,
    nodes: (await cluster.get('nodes')).items.map(({ metadata, spec }) => [metadata.labels, spec]),
  });
  const before = await state();
  const extraName = 'local.test/extra:1';
  await cluster.image('busybox', extraName);
  await Promise.all([
    serveOnHostPort(extraName),
    cluster.installCrds('servicemonitor'),
    cluster.kubectl(['create', 'clusterrole', 'left', '--verb=get', '--resource=pods']),
    cluster.kubectl(['create', 'service', 'clusterip', 'left', '--tcp=80', '--clusterip=10.96.0.99']),
    cluster.kubectl(['label', 'node/worker1', 'left=over']),
    cluster.kubectl(['taint', 'node', 'cp1', 'node-role.kubernetes.io/control-plane-']),
    cluster.kubectl(['cordon', 'cp1']),
  ]);
  const metadata = { name: 'left', finalizers: ['test.example/never'] };
  await cluster.apply({
    apiVersion: 'monitoring.coreos.com/v1',
    kind: 'ServiceMonitor',
    metadata,
    spec: { selector: {}, endpoints: [] },
  });

  await nextSuite();

  expect(await state()).toEqual(before);
  await expect(cluster.request(`http://${cluster.nodeIp('worker1')}:8080/`)).rejects.toThrow('curl: (7)');
  await Promise.all([
    serveOnHostPort(BUSYBOX_IMAGE),
    cluster.kubectl(['create', 'service', 'clusterip', 'again', '--tcp=80', '--clusterip=10.96.0.99']),
    cluster.kubectl(['run', 'extra', `--image=${extraName}`, '--image-pull-policy=Never']),
  ]);
  await eventually(async () => expect(JSON.stringify(await cluster.get('pod/extra'))).toContain('ErrImageNeverPull'));
});
