import type { Cluster } from './cluster';
import { HOST_IP } from './local-cluster';
import { programVersion } from './programs';
import PACKAGED_VERSIONS from './versions.json';

export interface KubeadmDnsOptions {
  /** Changes the Corefile before the pods start, as an operator would with `kubectl edit`. */
  editCorefile?: (corefile: string) => string;
}

/** Has the real kubeadm install its CoreDNS and its `kubeadm-config`. With kubelets, waits for the pods. */
export async function installKubeadmDns(cluster: Cluster, { editCorefile }: KubeadmDnsOptions = {}): Promise<void> {
  const apiVersion = `kubeadm.k8s.io/${Number(cluster.version.split('.')[1]) >= 31 ? 'v1beta4' : 'v1beta3'}`;
  const documents = [
    { apiVersion, kind: 'InitConfiguration', localAPIEndpoint: { advertiseAddress: HOST_IP } },
    { apiVersion, kind: 'ClusterConfiguration', kubernetesVersion: `v${cluster.version}` },
  ];
  const config = cluster.writeFile('kubeadm.yaml', documents.map((each) => JSON.stringify(each)).join('\n---\n'));
  if (cluster.serviceRouter) {
    const { stdout } = await cluster.run(['kubeadm', 'config', 'images', 'list', '--config', config]);
    await cluster.image('coredns', /^.*coredns.*$/m.exec(stdout)![0]);
  }
  const flags = ['--config', config, '--kubeconfig', cluster.kubeconfig];
  await cluster.run(['kubeadm', 'init', 'phase', 'upload-config', 'kubeadm', ...flags]);
  await cluster.run(['kubeadm', 'init', 'phase', 'addon', 'coredns', ...flags]);

  const kubectl = (...args: string[]) => cluster.kubectl(['-n', 'kube-system', ...args]);
  const setCorefile = (Corefile: string, manager: string) =>
    kubectl('patch', 'configmap/coredns', `--field-manager=${manager}`, '-p', JSON.stringify({ data: { Corefile } }));
  const { data } = await cluster.get('configmap/coredns', '-n', 'kube-system');
  // The cache of the packaged CoreDNS has no `disable`.
  const isPackaged = programVersion('coredns') === PACKAGED_VERSIONS.coredns;
  const corefile = isPackaged ? data.Corefile.replace(/cache 30 \{[^}]*\}/, 'cache 30') : data.Corefile;
  if (isPackaged) await setCorefile(corefile, 'kubeadm');
  if (editCorefile) await setCorefile(editCorefile(corefile), 'kubectl-edit');

  if (!cluster.serviceRouter) return;
  // The first pods may already have read the original Corefile.
  if (isPackaged || editCorefile) await kubectl('delete', 'pods', '-l', 'k8s-app=kube-dns', '--grace-period=1');
  await cluster.rolloutStatus('deployment/coredns', 'kube-system');
}
