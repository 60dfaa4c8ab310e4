import type { KubeObject, PolicyRule } from '../kube/types';
import { add, type Carry, type Draft } from './draft';
import { titleOf } from './snapshot';

// Distributions grant these for old releases and for `pods verified`, which gets `pods` from us when it is seen.
const UNUSED = ['endpoints', 'pods', 'nodes'];

/** An apply replaces all of a role's rules. Keeps those that an added plugin may need, and reports the others. */
export function comparePermissions(live: KubeObject, ours: KubeObject, draft: Draft): Carry[] {
  const ourRules = ours.rules as PolicyRule[];
  const dropped = new Set<string>();

  const rules = ((live.rules ?? []) as Partial<PolicyRule>[]).flatMap((rule) => {
    const { apiGroups = [], verbs = [] } = rule;
    const resources = rule.resources?.filter((resource) => {
      const covers = (it: PolicyRule): boolean =>
        it.resources.includes(resource) &&
        apiGroups.every((group) => it.apiGroups.includes(group)) &&
        verbs.every((verb) => it.verbs.includes(verb));
      if (ourRules.some(covers)) return false;
      const usualVerbs = resource === 'nodes' ? ['get'] : ['list', 'watch'];
      const isHabit =
        apiGroups.join() === '' && UNUSED.includes(resource) && verbs.every((it) => usualVerbs.includes(it));
      if (isHabit) dropped.add(resource);
      return !isHabit;
    });
    return resources?.length === 0 ? [] : [{ ...rule, resources }];
  });

  if (dropped.size > 0) {
    draft.notCarried.push(`${titleOf(live)} loses ${[...dropped].join(', ')}, which this Corefile does not need.`);
  }
  return rules.map((rule) => ({
    role: 'clusterRole',
    what: `a rule of ${titleOf(live)}`,
    operations: [add(['rules', '-'], rule)],
  }));
}
