import { mkdirSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { renderCoreDns } from '../../../src';
import { CONTROL_PLANE_KEY } from '../../../src/kube/well-known';
import { type Cluster, HOST_IP } from '../harness';
import { shellIn } from './shell';

const COMPONENTS = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'etcd'];

/** Gives kubeadm what it looks for on a control plane node: the Node, its static pods, and their files under a root. */
async function makeControlPlaneNode(cluster: Cluster, root: string) {
  const name = hostname().toLowerCase();
  // Cordoned, so that kubeadm's health check starts no Job, which nothing here would run.
  await cluster.createNode({ name, labels: { [CONTROL_PLANE_KEY]: '' }, unschedulable: true });
  const status = { nodeInfo: { kubeletVersion: `v${cluster.version}` } };
  await cluster.kubectl(['patch', 'node', name, '--subresource=status', '-p', JSON.stringify({ status })]);
  const pods = COMPONENTS.map((component) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      name: `${component}-${name}`,
      labels: { component, tier: 'control-plane' },
      annotations: { 'kubeadm.kubernetes.io/kube-apiserver.advertise-address.endpoint': `${HOST_IP}:6443` },
    },
    spec: { nodeName: name, containers: [{ name: component, image: `local.test/${component}:v${cluster.version}` }] },
  }));
  await cluster.apply(pods, { namespace: 'kube-system' });

  for (const folder of ['etc/kubernetes/manifests', 'var/lib/kubelet'])
    mkdirSync(join(root, folder), { recursive: true });
  for (const component of COMPONENTS) writeFileSync(join(root, `etc/kubernetes/manifests/${component}.yaml`), '');
  writeFileSync(
    join(root, 'var/lib/kubelet/instance-config.yaml'),
    'apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\ncontainerRuntimeEndpoint: unix:///none.sock\n',
  );
  const { stdout } = await cluster.kubectl(['config', 'view', '--raw', '--flatten']);
  writeFileSync(join(root, 'etc/kubernetes/admin.conf'), stdout);
}

export async function testKubeadmUpgrade(cluster: Cluster) {
  const { folder: root } = shellIn(cluster, 'kubeadm-root');
  const scratch = shellIn(cluster, '.');
  await cluster.installKubeadmDns();
  await scratch.run(`sed -i 's/"kind":"ClusterConfiguration"/&,"dns":{"disabled":true}/' kubeadm.yaml`);
  await scratch.run(
    `kubeadm init phase upload-config kubeadm --config kubeadm.yaml --kubeconfig ${cluster.kubeconfig}`,
  );
  await scratch.run(`kubeadm init phase addon kube-proxy --config kubeadm.yaml --kubeconfig ${cluster.kubeconfig}`);
  await makeControlPlaneNode(cluster, root);
  const kubelet = 'apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n';
  await cluster.kubectl([
    '-n',
    'kube-system',
    'create',
    'configmap',
    'kubelet-config',
    `--from-literal=kubelet=${kubelet}`,
  ]);
  const plan = (...flags: string[]) =>
    cluster.tryRun(['kubeadm', '--rootfs', root, 'upgrade', 'plan', `v${cluster.version}`, ...flags]);
  expect(await plan()).toMatchObject({ status: 0 });

  const { objects, warnings } = renderCoreDns({ cluster: { distribution: 'kubeadm' } });
  await cluster.apply(objects, { serverSide: true, flags: ['--force-conflicts'] });
  const refused = await plan();
  expect(refused.stderr).toMatch(/ERROR CoreDNSUnsupportedPlugins[^]*ERROR CoreDNSMigration/);
  expect(refused.status).not.toBe(0);

  const [flag] = /--ignore-preflight-errors=[\w,]+/.exec(warnings.join())!;
  expect(await plan(flag)).toMatchObject({ status: 0 });
}
