import type { Setting } from '../../addons/description';
import type { Path } from '../../kube/json';
import type { Analysis } from '../analysis';
import type { Entry } from '../input/inventory';
import type { Finding } from '../report';

/** A finding, before it has been given its place. */
export interface Violation {
  /** An object of the manifests, never of the snapshot. */
  subject: Entry;
  path: Path;
  message: string;
  remedy: string;
  setting?: Setting;
  /** Where it differs from the rule's. */
  severity?: Finding['severity'];
  /** A rule's violations that share this value are reported as one. */
  cause?: unknown;
}

export interface Rule {
  id: string;
  severity: Finding['severity'];
  /** Its entry in the reference, in Markdown. The first sentence stands alone. */
  description: string;
  check(analysis: Analysis): Violation[];
  /** What it could not check, or let pass on an assumption. */
  notes?(analysis: Analysis): string[];
}

/** The obstacles to pods that belong to one rule. */
export function obstaclesOf({ parts }: Analysis, id: string): Violation[] {
  return parts.flatMap(({ obstacles, workload }) =>
    obstacles.filter(({ rule }) => rule === id).map((it) => ({ ...it, subject: workload.entry })),
  );
}
