import type { HostPort } from '../kube/pod-spec';
import type { Distribution, PortRange } from './table';

const ON_EVERY_NODE: PortRange[] = [
  [10248, 10248, 'the kubelet'],
  [10249, 10249, 'kube-proxy'],
  [10250, 10250, 'the kubelet'],
  [10256, 10256, 'kube-proxy'],
];

const ON_CONTROL_PLANE_NODES: PortRange[] = [
  [2379, 2380, 'etcd'],
  [6443, 6443, 'the API server'],
  [10257, 10257, 'the controller manager'],
  [10259, 10259, 'the scheduler'],
];

/** What Kubernetes itself runs on a node's port. The scheduler does not know of these listeners. */
export function ownerOfPort(
  { port, protocol }: Pick<HostPort, 'port' | 'protocol'>,
  distribution: Distribution,
  isControlPlaneNode: boolean,
): string | undefined {
  if (protocol !== 'TCP') return undefined;
  const ranges = isControlPlaneNode
    ? [...ON_EVERY_NODE, ...ON_CONTROL_PLANE_NODES, ...(distribution.controlPlanePorts ?? [])]
    : ON_EVERY_NODE;
  return ranges.find(([from, to]) => port >= from && port <= to)?.[2];
}
