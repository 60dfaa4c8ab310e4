import { ownerOfPort } from '../../distributions/ports';
import { MOVING_HOST_PORTS } from '../../kube/hazards';
import { hostPortsOf } from '../../kube/pod-spec';
import { onlyOnControlPlane, requiredNodeTerms } from '../../kube/predicates';
import { distributionOf, mayRunOnControlPlane } from '../../placement/cluster';
import type { Check } from './subject';

/** Kubernetes lets a pod declare one port twice, but our servers bind every port that they declare. */
export const checkListeners: Check = ({ pod, portPaths }, { diagnostics }) => {
  const listeners = new Map<string, string | undefined>();
  // On the host network these are host ports, which `checkPod` compares.
  const declared = pod.hostNetwork ? [] : pod.containers.flatMap(({ ports }) => ports ?? []);
  for (const { name, containerPort, protocol = 'TCP' } of declared) {
    const port = `port ${containerPort}/${protocol}`;
    if (listeners.has(port)) {
      const message = `${name} and ${listeners.get(port)} both use ${port}. Change one of the two ports.`;
      diagnostics.error('invalid-pod', portPaths?.[name ?? ''] ?? [], message);
    }
    listeners.set(port, name);
  }
};

export const checkHostPorts: Check = (
  { object, pod, portPaths, serves },
  { props: { cluster, placement }, diagnostics },
) => {
  const distribution = distributionOf(cluster);
  const onControlPlane = mayRunOnControlPlane(pod, cluster);
  const hostPorts = hostPortsOf(pod);

  for (const hostPort of hostPorts) {
    const { port, name = '' } = hostPort;
    const path = portPaths?.[name] ?? [];
    const owner = ownerOfPort(hostPort, distribution, onControlPlane);
    if (owner && ownerOfPort(hostPort, distribution, false)) {
      diagnostics.error(
        'control-plane-port',
        path,
        `port ${port} of every node belongs to ${owner}. Choose another port.`,
      );
    } else if (owner) {
      diagnostics.error(
        'control-plane-port',
        path,
        `port ${port} of a control plane node belongs to ${owner}, and the pods may run there. ` +
          'Choose another port, or set placement.controlPlane: avoid.',
      );
    }
  }

  if (!serves || hostPorts.length === 0) return;
  const isPinned = !!placement.nodeSelector || requiredNodeTerms(placement).length > 0 || onlyOnControlPlane(pod);
  if (['allow', 'prefer'].includes(placement.controlPlane ?? '')) {
    const remedy = 'Use require, or pin the nodes with placement.nodeSelector.';
    diagnostics.warn('moving-host-ports', ['placement', 'controlPlane'], `${MOVING_HOST_PORTS} ${remedy}`);
  } else if (object.kind === 'Deployment' && !isPinned) {
    const remedy = 'Use kind: DaemonSet, or pin the nodes with placement.nodeSelector or controlPlane: require.';
    diagnostics.warn('moving-host-ports', ['placement'], `${MOVING_HOST_PORTS} ${remedy}`);
  }
};
