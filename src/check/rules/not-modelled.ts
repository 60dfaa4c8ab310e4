import type { Path } from '../../kube/json';
import { podTemplatePath, templatePathsOf } from '../../kube/pod-spec';
import type { Analysis } from '../analysis';
import { BY_HAND } from '../uncertainties';
import type { Violation, Rule } from './rule';

// A policy's `pattern` looks like a pod too, but starts none.
const isTemplate = (path: Path): boolean => path.length === 0 || /template$/i.test(String(path.at(-1)));

/** Custom resources that keep a pod somewhere other than `spec.template`. They get no verdict at all. */
function unassessed({ assessments, inventory }: Analysis): Violation[] {
  const assessed = new Set(assessments.map(({ workload }) => workload.entry));
  return inventory.input.all().flatMap((subject) => {
    const path =
      assessed.has(subject) || podTemplatePath(subject.object)
        ? undefined
        : templatePathsOf(subject.object).find(isTemplate);
    if (!path) return [];
    const message = `Whether it fits is unknown: it describes pods, but only the controller of ${subject.object.kind} knows how many and what it adds.`;
    return { subject, path: [...path, 'spec'], cause: subject.object.kind, message, remedy: BY_HAND };
  });
}

export const notModelled: Rule = {
  id: 'not-modelled',
  severity: 'error',
  description: `The verdict is \`unknown\`, because of something that \`check\` [does not model](check.md#what-is-not-modelled).
    Add what is missing to the snapshot, or make sure by other means and ignore the rule for that object.`,
  check: (analysis) => [
    ...analysis.parts.flatMap(({ workload, uncertainties }) =>
      uncertainties.map(({ path, reason, remedy }) => ({
        subject: workload.entry,
        path,
        cause: reason,
        message: `Whether it fits is unknown: ${reason}.`,
        remedy,
      })),
    ),
    ...unassessed(analysis),
  ],
};
