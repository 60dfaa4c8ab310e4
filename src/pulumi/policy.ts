import { checkManifests, type CheckOptions } from '../check';
import { plainCopy } from '../kube/json';
import type { KubeObject } from '../kube/types';
import { headerOf } from './kinds';

/** What a stack policy is told of a resource. */
interface PolicyResource {
  readonly type: string;
  readonly urn: string;
  readonly props: Record<string, unknown>;
}

/**
 * `check` as the `validateStack` of a Pulumi policy. Each error is a violation, and so is each warning with `strict`.
 *
 * @param snapshot - The cluster, as for `checkManifests`.
 */
export function checkStack(
  snapshot: string | readonly object[],
  options: CheckOptions = {},
): (stack: { resources: readonly PolicyResource[] }, reportViolation: (message: string, urn?: string) => void) => void {
  return ({ resources }, reportViolation) => {
    const urns = new Map<KubeObject, string>();
    const unknowns: unknown[] = [];
    for (const { type, urn, props } of resources) {
      const header = headerOf(type);
      if (!header || !('metadata' in props)) continue;
      // No rule reads a Secret's data, and the status is the cluster's, not the stack's.
      const fields = Object.keys(props).filter((key) =>
        header.kind === 'Secret' ? key === 'metadata' : key !== 'status',
      );
      try {
        urns.set(
          { ...plainCopy(Object.fromEntries(fields.map((key) => [key, props[key]]))), ...header } as KubeObject,
          urn,
        );
      } catch (error) {
        // Reading a value that a preview does not know throws.
        unknowns.push(error);
      }
    }

    const objects = [...urns.keys()];
    for (const finding of objects.length > 0 ? checkManifests(objects, snapshot, options).findings : []) {
      if (finding.severity !== 'error' && !options.strict) continue;
      const subject = objects.find(({ kind, metadata }) =>
        [`${kind} ${metadata.name}`, `${kind} ${metadata.namespace}/${metadata.name}`].includes(finding.object),
      );
      reportViolation(
        `${finding.object}: ${finding.message} ${finding.remedy} (${finding.rule})`,
        subject && urns.get(subject),
      );
    }
    // Pulumi turns this into a notice that the policy could not judge everything.
    if (unknowns.length > 0) throw unknowns[0];
  };
}
