import type { CheckReport } from '../../check';
import type { KubeObject } from '../../kube/types';
import type { StatusFinding } from '../report';
import type { RunningWorkload } from '../running';

/** Stands for the command that applies the user's config, which only the front end can spell. */
export const APPLY = 'apply';

/** A finding before it is printed. A list is the arguments of one `kubectl`. */
export interface Fault extends Omit<StatusFinding, 'object' | 'commands'> {
  object: KubeObject;
  commands?: (string[] | typeof APPLY)[];
}

export interface PodLogs {
  /** The first lines of the container, and of its last run if that failed. */
  start: string;
  recent: string;
}

/** All that was read from a cluster. */
export interface Observed {
  objects: readonly KubeObject[];
  /** What `check` says of our objects as they are now. */
  check: CheckReport;
  logs: ReadonlyMap<KubeObject, PodLogs>;
  /** In milliseconds, as `Date.now` gives it. */
  now: number;
}

export type WorkloadRule = (workload: RunningWorkload, observed: Observed) => Fault[];

export function secondsSince(timestamp: unknown, { now }: Observed): number {
  return (now - Date.parse(String(timestamp))) / 1000;
}
