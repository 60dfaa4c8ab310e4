import type { Violation, Rule } from './rule';

export const missingNamespace: Rule = {
  id: 'missing-namespace',
  severity: 'error',
  check: ({ assessments, inventory }) => {
    // Every cluster has these, so a snapshot without them lists only some of its namespaces.
    if (!['default', 'kube-system'].every((name) => inventory.live.find('/Namespace', '', name))) return [];
    return assessments
      .filter(({ namespace }) => !inventory.namespaceLabels(namespace))
      .map(({ workload, namespace }): Violation => ({
        subject: workload.entry,
        path: ['metadata', 'namespace'],
        message: `The namespace ${namespace} is neither in the cluster nor in the input, so the apply will be refused.`,
        remedy: 'Create the namespace, or correct its name.',
        setting: ['createNamespace', `to true, or create ${namespace} first`],
      }));
  },
};
