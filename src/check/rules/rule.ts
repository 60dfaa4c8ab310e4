import type { Path } from '../../kube/json';
import type { Entry } from '../input/inventory';
import type { Finding } from '../report';
import type { Survey } from '../survey';

/** How to mend one of our own add-ons: "Set coreDns.`key` `how`." */
export type Setting = readonly [key: string, how: string];

/** A finding, before it has been given its place. */
export interface Hit {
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
  check(survey: Survey): Hit[];
}
