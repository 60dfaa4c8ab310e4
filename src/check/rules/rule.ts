import type { Path } from '../../kube/json';
import type { Entry, Setting } from '../input/inventory';
import type { Finding } from '../report';
import type { Analysis } from '../analysis';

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
}

export interface Rule {
  id: string;
  severity: Finding['severity'];
  check(analysis: Analysis): Violation[];
}
