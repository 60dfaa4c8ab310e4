import type { Rule } from './rule';

export const notModelled: Rule = {
  id: 'not-modelled',
  severity: 'error',
  check: ({ assessments }) =>
    assessments.flatMap(({ workload, doubts }) =>
      doubts.map(({ path, reason, remedy }) => ({
        subject: workload.entry,
        path,
        message: `Whether it fits is unknown: ${reason}.`,
        remedy,
      })),
    ),
};
