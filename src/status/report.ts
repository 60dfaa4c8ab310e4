export interface StatusFinding {
  /** A stable id. Where `check` has a rule for the same fault, it is that rule's. */
  rule: string;
  severity: 'error' | 'warning';
  /** What it is about, as in `Deployment kube-system/coredns`. */
  object: string;
  message: string;
  remedy: string;
  /** What to type, for a POSIX shell. */
  commands: string[];
}

export interface WorkloadStatus {
  /** The value of its name label, such as `coredns`. */
  addon: string;
  kind: string;
  namespace: string;
  name: string;
  version?: string;
  ready: number;
  desired: number;
  /** No error is about this workload or its Services. */
  healthy: boolean;
}

/** What the pods on a node request: CPU in thousandths of a core, and memory in bytes. */
export interface Shares {
  controlPlane: number;
  addons: number;
  others: number;
  free: number;
}

export interface ControlPlaneNode {
  name: string;
  cpu: Shares;
  memory: Shares;
  /** The add-ons' pods. One that is not `capped` has no limit on its CPU or on its memory. */
  pods: { namespace: string; name: string; ready: boolean; capped: boolean }[];
}

export interface StatusReport {
  /** No finding is an error. */
  passed: boolean;
  workloads: WorkloadStatus[];
  controlPlaneNodes: ControlPlaneNode[];
  findings: StatusFinding[];
  /** What was not looked at. */
  notes: string[];
}
