import type { ServerProps } from './schema';

export const SEE_CAPACITY = 'docs/capacity.md says what a pod can carry.';

/** What each pod needs for the `load` prop, when this many pods share it. */
export interface Needs {
  pods: number;
  cpu: string;
  memory?: string;
}

/** The nodes of a DaemonSet, where the props tell their number. */
function nodeCount({ placement, cluster }: ServerProps): number | undefined {
  const isOnAll = placement.controlPlane === 'require' && !placement.nodeSelector && !placement.affinity;
  return isOnAll ? cluster.controlPlaneNodes : undefined;
}

/** The fewest pods that may run, less one that is down. An autoscaler acts too late to be counted on. */
export function podsLeftToServe(props: ServerProps, fewestScaled = props.hpa?.minReplicas): number {
  const pods = props.kind === 'DaemonSet' ? nodeCount(props) : (props.replicas ?? fewestScaled);
  return Math.max(1, (pods ?? 1) - 1);
}
