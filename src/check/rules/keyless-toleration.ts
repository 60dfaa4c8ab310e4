import type { Rule } from './rule';

export const keylessToleration: Rule = {
  id: 'keyless-toleration',
  severity: 'warning',
  check: ({ assessments }) =>
    assessments.flatMap(({ workload: { entry, path, written, replicas } }) => {
      const index = (written.tolerations ?? []).findIndex(({ key, effect }) => !key && effect !== 'PreferNoSchedule');
      // A DaemonSet's pods belong to their node and have nowhere else to go.
      if (index < 0 || replicas === 'per-node') return [];
      return {
        subject: entry,
        path: [...path, 'tolerations', index],
        message:
          'A toleration without a key matches every taint, so its pods can land on cordoned nodes or stay on unreachable ones.',
        remedy: 'Name the key of each taint that the pods should tolerate.',
        setting: ['placement.tolerations', 'to tolerations that name their keys'],
      };
    }),
};
