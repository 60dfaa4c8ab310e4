import type { LabelSelector } from '../../kube/types';
import { fieldOf } from '../input/inventory';
import type { Rule } from './rule';

// The API server compares expressions as written, in order; labels have no order.
function formatSelector({ matchLabels = {}, matchExpressions = [] }: LabelSelector): string {
  const labels = Object.entries(matchLabels).map(([key, value]) => `${key}=${value}`);
  const expressions = matchExpressions.map(({ key, operator, values = [] }) =>
    values.length > 0 ? `${key} ${operator} (${values.join(',')})` : `${key} ${operator}`,
  );
  return [...labels.sort(), ...expressions].join(',');
}

export const immutableSelector: Rule = {
  id: 'immutable-selector',
  severity: 'error',
  description: `The selector differs from the live workload's, so the API server will refuse the apply. Keep the live
    selector, use another name, or delete the live object first.`,
  check: ({ assessments, inventory }) =>
    assessments.flatMap(({ workload: { entry } }) => {
      const live = /^(?:apps|batch)\//.test(entry.object.apiVersion) ? inventory.liveVersionOf(entry) : undefined;
      const [wanted, present] = [entry, live].map((it) => it && fieldOf<LabelSelector>(it, 'spec', 'selector'));
      if (!wanted || !present || formatSelector(wanted) === formatSelector(present)) return [];
      return {
        subject: entry,
        path: ['spec', 'selector'],
        message: `The apply will be refused: a selector cannot change, and the live one is ${formatSelector(present)}, not ${formatSelector(wanted)}.`,
        remedy: 'Keep the live selector, use another name, or delete the live object first.',
        setting: ['selector', `to ${JSON.stringify(present.matchLabels ?? {})}, or delete the live object first`],
      };
    }),
};
