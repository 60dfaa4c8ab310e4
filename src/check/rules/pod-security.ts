import { DISTRIBUTIONS } from '../../distributions/table';
import { hostAccessOf, podSecurityLevelOf } from '../../kube/pod-security';
import { POD_SECURITY_LABEL } from '../../kube/well-known';
import type { Violation, Rule } from './rule';

export const podSecurity: Rule = {
  id: 'pod-security',
  severity: 'error',
  description: `The namespace enforces a Pod Security level that refuses the pods. \`baseline\` refuses host access, and \`restricted\`
    also a pod that is not hardened. On Talos, which enforces \`baseline\` by default, an unlabelled namespace gets a warning. Label
    the namespace, or use another. AppArmor, SELinux, \`procMount\`, sysctls and exemptions are not considered.`,
  check: ({ assessments, inventory, distribution }) =>
    assessments.flatMap(({ workload: { entry, path, written }, namespace }): Violation[] => {
      const labelled = inventory.namespaceLabels(namespace)?.[POD_SECURITY_LABEL];
      const byDefault = distribution === DISTRIBUTIONS.talos && namespace !== 'kube-system' ? 'baseline' : 'privileged';
      const level = labelled ?? byDefault;
      const needed = podSecurityLevelOf(written);
      if (level === 'privileged' || level === needed || needed === 'restricted') return [];
      const access = hostAccessOf(written);
      const enforcer = labelled ? `the namespace ${namespace} enforces` : `${distribution.title} by default enforces`;
      const reason =
        access.length > 0
          ? `forbids their ${access.join(', ')}`
          : 'needs runAsNonRoot, a seccomp profile, no privilege escalation, all capabilities dropped and only plain volumes';
      const label = `${POD_SECURITY_LABEL}=${needed}`;
      return [
        {
          subject: entry,
          path,
          // A cluster's default is in a file that no snapshot shows.
          severity: labelled ? 'error' : 'warning',
          message: `Its pods will be refused: ${enforcer} Pod Security ${level}, which ${reason}.`,
          remedy: `Label the namespace ${label}, use another namespace, or change the pods.`,
          setting: ['createNamespace', `to true with a namespace of its own, or label this one ${label}`],
        },
      ];
    }),
};
