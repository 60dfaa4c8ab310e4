import { obstaclesOf, type Rule } from './rule';

export const resourceQuota: Rule = {
  id: 'resource-quota',
  severity: 'error',
  description: `A ResourceQuota will refuse pods or other objects. Either too little of it is left for all that the input
    adds, or it needs requests or limits that a container does not state. Scopes count. Raise the quota, or ask for less.`,
  check: (analysis) => [
    ...obstaclesOf(analysis, 'resource-quota'),
    ...analysis.inventory.input
      .all()
      .flatMap((subject) => analysis.quotas.obstaclesTo(subject).map((it) => ({ ...it, subject }))),
  ],
};
