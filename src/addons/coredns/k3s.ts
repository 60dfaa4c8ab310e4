import type { Volume, VolumeMount } from '../../kube/types';
import type { Context } from '../../workload/context';
import { CONFIG_FOLDER } from './corefile/syntax';
import type { CoreDnsSettings } from './schema';

// What the CoreDNS of k3s reads beside its Corefile: the nodes' names, which k3s keeps up to date, and users' additions.

export const NODE_HOSTS = 'NodeHosts';
export const CUSTOM_FOLDER = `${CONFIG_FOLDER}/custom`;
export const CUSTOM_VOLUME: Volume = {
  name: 'custom-config-volume',
  configMap: { name: 'coredns-custom', optional: true },
};
export const CUSTOM_MOUNT: VolumeMount = { name: CUSTOM_VOLUME.name, mountPath: CUSTOM_FOLDER, readOnly: true };
export const NODE_HOSTS_SOURCE = {
  configMap: { name: 'coredns', items: [{ key: NODE_HOSTS, path: NODE_HOSTS }], optional: true },
};

export function checkK3sFiles({ props, diagnostics }: Context<CoreDnsSettings>, isClusterDns: boolean): void {
  const hasNodeHosts = props.files?.[NODE_HOSTS] !== undefined;
  if (props.k3sFiles && hasNodeHosts) {
    diagnostics.error('conflicting-props', ['files', NODE_HOSTS], 'is provided by k3sFiles too. Keep one.');
  }
  if (props.k3sFiles !== undefined || props.cluster.distribution !== 'k3s' || !isClusterDns) return;
  const hasCustom = props.volumeMounts?.some(({ mountPath }) => mountPath.startsWith(CUSTOM_FOLDER));
  const lost = [
    ...(hasNodeHosts ? [] : [`the nodes' names in ${NODE_HOSTS}`]),
    ...(hasCustom ? [] : ['the ConfigMap coredns-custom']),
  ];
  if (lost.length === 0) return;
  diagnostics.warn(
    'k3s-files-ignored',
    ['k3sFiles'],
    `is not set, so these pods ignore ${lost.join(' and ')}, which the CoreDNS of k3s reads. ` +
      'Set it to true to keep both, or to false to hide this warning.',
  );
}
