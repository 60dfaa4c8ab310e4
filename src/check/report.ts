export type Verdict = 'fits' | 'does-not-fit' | 'unknown';

/** Where one workload's pods can run. */
export interface WorkloadReport {
  kind: string;
  namespace: string;
  name: string;
  /** The pods that it runs at once. For a DaemonSet, the nodes that it selects and tolerates. */
  replicas: number;
  /** The replicas sure to get a node: exact where order and scoring do not matter, a lower bound where they do. */
  schedulable: number;
  /** The nodes that could take the first replica. */
  eligibleNodes: string[];
  verdict: Verdict;
  /** For each of the report's `nodeGroups`: its eligible nodes or, with none, the rule that refuses the nearest of them. */
  groups: { eligible: number; refusedBy?: string }[];
}

export interface Finding {
  /** A stable id. */
  rule: string;
  severity: 'error' | 'warning';
  /** What it is about, as in `Deployment kube-system/coredns`. */
  object: string;
  /** Further objects that suffer from the same cause. */
  otherObjects?: string[];
  message: string;
  remedy: string;
  /** Absent for input that was given as objects. */
  file?: string;
  line?: number;
}

/** Nodes with the same role and the same taints. */
export interface NodeGroup {
  name: string;
  nodes: number;
  taints: string[];
}

export interface CheckReport {
  /** No error is left, nor any warning under `strict`. A verdict other than `fits` comes with an error, unless that rule is ignored. */
  passed: boolean;
  workloads: WorkloadReport[];
  findings: Finding[];
  /** What `synth` warns of in a config file. They never fail the check, even under `strict`. */
  configWarnings: { id: string; message: string; file?: string; line?: number }[];
  nodeGroups: NodeGroup[];
  /** What the input or the snapshot left out, what was assumed instead, and which errors were ignored. */
  notes: string[];
}

export interface CheckOptions {
  /** The namespace of objects that name none. Defaults to `default`. */
  namespace?: string;
  /**
   * Findings to leave out, as `RULE`, `RULE:KIND/NAME` or `RULE:KIND/NAMESPACE/NAME`. Verdicts do not change, and `notes`
   * names the ignored errors.
   */
  ignore?: readonly string[];
  /** Whether warnings fail the check too. Defaults to `false`. */
  strict?: boolean;
}
