import { ownerOfPort } from '../../distributions/ports';
import { hostPortsOf } from '../../kube/pod-spec';
import { distributionOf, mayRunOnControlPlane } from '../../placement/cluster';
import type { Check } from './subject';

export const checkListeners: Check = ({ pod, portPaths }, { diagnostics }) => {
  const listeners = new Map<string, string | undefined>();
  for (const { name, containerPort, hostPort, protocol = 'TCP' } of pod.containers.flatMap(
    ({ ports }) => ports ?? [],
  )) {
    const path = portPaths?.[name ?? ''] ?? [];
    const claims = [`port ${containerPort}/${protocol}`, ...(hostPort ? [`host port ${hostPort}/${protocol}`] : [])];
    const taken = claims.find((claim) => listeners.has(claim));
    if (taken)
      diagnostics.error(path, `${name} and ${listeners.get(taken)} both use ${taken}. Choose another for one.`);
    for (const claim of claims) listeners.set(claim, name);
    if (pod.hostNetwork && hostPort && hostPort !== containerPort) {
      diagnostics.error(path, `on the host network, hostPort ${hostPort} must equal containerPort ${containerPort}.`);
    }
  }
};

export const checkSysctls: Check = ({ pod }, { diagnostics }) => {
  const sysctl = pod.securityContext?.sysctls?.find(({ name }) => name.startsWith('net.'));
  if (pod.hostNetwork && sysctl) {
    diagnostics.error([], `the sysctl ${sysctl.name} is refused on the host network. Remove one of the two.`);
  }
};

export const checkHostPorts: Check = ({ pod, portPaths, serves }, { props: { cluster, placement }, diagnostics }) => {
  const distribution = distributionOf(cluster);
  const onControlPlane = mayRunOnControlPlane(pod, cluster);
  const hostPorts = hostPortsOf(pod);

  for (const hostPort of hostPorts) {
    const { port, name = '' } = hostPort;
    const path = portPaths?.[name] ?? [];
    const owner = ownerOfPort(hostPort, distribution, onControlPlane);
    if (owner && ownerOfPort(hostPort, distribution, false)) {
      diagnostics.error(path, `port ${port} of every node belongs to ${owner}. Choose another port.`);
    } else if (owner) {
      diagnostics.error(
        path,
        `port ${port} of a control plane node belongs to ${owner}, and the pods may run there. ` +
          'Choose another port, or set placement.controlPlane: avoid.',
      );
    }
  }

  if (serves && hostPorts.length > 0 && ['allow', 'prefer'].includes(placement.controlPlane ?? '')) {
    diagnostics.warn(
      ['placement', 'controlPlane'],
      `with ${placement.controlPlane}, pods on host ports can land on any node, so the addresses that serve move when ` +
        'they do. Use require, or pin the nodes with placement.nodeSelector.',
    );
  }
};
