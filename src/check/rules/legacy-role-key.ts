import { legacyRoleLabel } from '../../kube/hazards';
import { toleratesKey } from '../../kube/predicates';
import { CONTROL_PLANE_KEY, LEGACY_ROLE_KEY } from '../../kube/well-known';
import type { Rule, Violation } from './rule';

export const MIGRATE = `Run kube-addons migrate, which brings in ${CONTROL_PLANE_KEY}.`;

export const legacyRoleKey: Rule = {
  id: 'legacy-role-key',
  severity: 'warning',
  check: ({ assessments, nodes }) => {
    const hasNewLabel = nodes.all.some(({ labels }) => CONTROL_PLANE_KEY in labels);
    const hasOldLabel = nodes.all.some(({ labels }) => LEGACY_ROLE_KEY in labels);
    return assessments.flatMap(({ workload: { entry, path, written } }) => {
      const violations: Violation[] = [];
      const hazard = legacyRoleLabel(written);
      // Our own add-ons select by it on purpose where the cluster has no newer label.
      if (hazard && !(entry.inConfig && hasOldLabel && !hasNewLabel)) {
        violations.push({
          subject: entry,
          path: [...path, ...hazard.field],
          message: `It ${hazard.cause} ${hasOldLabel ? 'The API server warns of it' : 'No node here has it'}.`,
          remedy: MIGRATE,
          setting: ['placement.controlPlane', 'instead, with the right cluster.kubernetesVersion'],
        });
      }
      const index = written.tolerations?.findIndex(({ key }) => key === LEGACY_ROLE_KEY) ?? -1;
      if (toleratesKey(written, LEGACY_ROLE_KEY) && !toleratesKey(written, CONTROL_PLANE_KEY)) {
        violations.push({
          subject: entry,
          path: [...path, 'tolerations', index],
          message: `It tolerates ${LEGACY_ROLE_KEY} but not ${CONTROL_PLANE_KEY}, the taint that has replaced it.`,
          remedy: MIGRATE,
          setting: ['placement.controlPlane', 'to allow instead, which tolerates both'],
        });
      }
      return violations;
    });
  },
};
