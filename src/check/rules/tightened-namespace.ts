import { isStricter } from '../../kube/pod-security';
import { MANAGED_BY_LABEL, MANAGER, POD_SECURITY_LABEL } from '../../kube/well-known';
import type { Violation, Rule } from './rule';

export const tightenedNamespace: Rule = {
  id: 'tightened-namespace',
  severity: 'warning',
  description: `The input gives a namespace that exists a stricter Pod Security level, which other pods there may not meet.
    Make sure that they do, or use another namespace.`,
  check: ({ inventory }) =>
    inventory.input.all('/Namespace').flatMap((namespace): Violation[] => {
      const live = inventory.liveVersionOf(namespace)?.object.metadata;
      const level = namespace.object.metadata.labels?.[POD_SECURITY_LABEL];
      const before = live?.labels?.[POD_SECURITY_LABEL] ?? 'privileged';
      // One that we generated holds only our pods, and its level follows them.
      if (!live || !level || !isStricter(level, before) || live.labels?.[MANAGED_BY_LABEL] === MANAGER) return [];
      return [
        {
          subject: namespace,
          path: ['metadata', 'labels', POD_SECURITY_LABEL],
          message: `It exists already, and its Pod Security level would go from ${before} to ${level}. Pods there that do not meet it could not be replaced.`,
          remedy: 'Make sure that every pod there meets the new level, or leave the label out.',
          setting: ['createNamespace', 'to false, or choose another namespace'],
        },
      ];
    }),
};
