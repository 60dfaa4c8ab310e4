import type { Rule } from './rule';

export const preemptsPods: Rule = {
  id: 'preempts-pods',
  severity: 'warning',
  description: `A workload fits only because its priority lets it evict running pods. Make room, if those pods matter.
    DaemonSets are not reported, since that is what their priority is for.`,
  check: ({ assessments, occupancy }) =>
    assessments
      .filter(
        ({ verdict, competitor, workload }) =>
          verdict === 'fits' && competitor.feasibility.occupancy !== occupancy && workload.replicas !== 'per-node',
      )
      .map(({ workload }) => ({
        subject: workload.entry,
        path: [...workload.path, 'priorityClassName'],
        message: 'Its pods fit only by evicting running pods of a lower priority, which may find no other node.',
        remedy: 'Make room for it, so that nothing has to be evicted.',
      })),
};
