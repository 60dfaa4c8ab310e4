export interface NodeOptions {
  name: string;
  /** Added to the host name, OS and architecture labels that a kubelet would set. */
  labels?: Record<string, string>;
  taints?: readonly { key: string; value?: string; effect: string }[];
  /** Merged over 2 cores, 4 GiB and 110 pods. */
  allocatable?: Record<string, string>;
  unschedulable?: boolean;
}

export function nodeObject({ name, labels, taints, allocatable, unschedulable }: NodeOptions): object {
  const resources = { cpu: '2', memory: '4Gi', pods: '110', ...allocatable };
  const kubeletLabels = { 'kubernetes.io/hostname': name, 'kubernetes.io/os': 'linux', 'kubernetes.io/arch': 'amd64' };
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name, labels: { ...kubeletLabels, ...labels } },
    spec: { taints, unschedulable },
    status: { capacity: resources, allocatable: resources, conditions: [{ type: 'Ready', status: 'True' }] },
  };
}
