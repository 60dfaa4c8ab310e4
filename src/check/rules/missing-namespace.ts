import { groupAndKindOf } from '../../kube/pod-spec';
import { SHAPES } from '../../kube/shapes';
import type { Violation, Rule } from './rule';

export const missingNamespace: Rule = {
  id: 'missing-namespace',
  severity: 'error',
  description: `An object's namespace is neither in the input nor in the snapshot. The rule applies only to a snapshot that
    lists the namespaces. Create it, or correct the name.`,
  check: ({ assessments, inventory }) => {
    // Every cluster has these, so a snapshot without them lists only some of its namespaces.
    if (!['default', 'kube-system'].every((name) => inventory.live.find('/Namespace', '', name))) return [];
    const workloads = new Set(assessments.map(({ workload }) => workload.entry));
    return (
      inventory.input
        .all()
        // A custom kind may have no namespace, whatever its manifest says.
        .filter((it) => workloads.has(it) || (it.namespace && groupAndKindOf(it.object) in SHAPES))
        .filter(({ namespace }) => !inventory.namespaceLabels(namespace))
        .map((subject): Violation => ({
          subject,
          cause: subject.namespace,
          path: ['metadata', 'namespace'],
          message: `The namespace ${subject.namespace} is neither in the cluster nor in the input, so the apply will be refused.`,
          remedy: 'Create the namespace, or correct its name.',
          setting: ['createNamespace', `to true, or create ${subject.namespace} first`],
        }))
    );
  },
};
