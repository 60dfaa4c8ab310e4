import { AmountReader } from '../check/input/requests';
import { valueAt } from '../kube/json';
import { isOurs } from '../kube/ownership';
import { podTemplateOf } from '../kube/pod-spec';
import { isControlPlaneNode } from '../distributions/detect';
import type { KubeObject, Quantity } from '../kube/types';
import type { ControlPlaneNode, Shares } from './report';
import { isFinished, isReady, itemsAt, nodeNameOf } from './running';

/** The control plane runs as static pods, which their Node owns. */
function shareOf(pod: KubeObject): keyof Shares {
  if (isOurs(pod)) return 'addons';
  const isStatic = itemsAt(pod, 'metadata', 'ownerReferences').some(({ kind }) => kind === 'Node');
  return isStatic || pod.metadata.labels?.tier === 'control-plane' ? 'controlPlane' : 'others';
}

function isCapped(pod: KubeObject): boolean {
  const containers = podTemplateOf(pod)?.spec.containers ?? [];
  return containers.every(({ resources }) => resources?.limits?.cpu && resources.limits.memory);
}

/** Who has reserved how much of each control plane node. */
export function controlPlaneNodes(objects: readonly KubeObject[]): ControlPlaneNode[] {
  const reader = new AmountReader();
  return objects
    .filter((it) => it.kind === 'Node' && isControlPlaneNode(it))
    .map((node) => {
      const { name } = node.metadata;
      const pods = objects.filter((it) => it.kind === 'Pod' && nodeNameOf(it) === name && !isFinished(it));
      const room = valueAt(node, ['status', 'allocatable']) ?? valueAt(node, ['status', 'capacity']);
      const allocatable = reader.amountsOf(room as Record<string, Quantity> | undefined);
      const sharesOf = (resource: string): Shares => {
        const shares = { controlPlane: 0, addons: 0, others: 0, free: allocatable.get(resource) ?? 0 };
        for (const pod of pods) {
          const spec = podTemplateOf(pod)?.spec;
          const amount = (spec && reader.requestsOf(spec).get(resource)) ?? 0;
          shares[shareOf(pod)] += amount;
          shares.free = Math.max(0, shares.free - amount);
        }
        return shares;
      };
      return {
        name,
        cpu: sharesOf('cpu'),
        memory: sharesOf('memory'),
        pods: pods.filter(isOurs).map((pod) => {
          const { namespace = '', name } = pod.metadata;
          return { namespace, name, ready: isReady(pod), capped: isCapped(pod) };
        }),
      };
    });
}
