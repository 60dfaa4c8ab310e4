import { legacyRoleLabel } from '../../kube/hazards';
import { toleratesKey } from '../../kube/predicates';
import { CONTROL_PLANE_KEY, LEGACY_ROLE_KEY } from '../../kube/well-known';
import { fieldOf } from '../input/inventory';
import type { Rule, Violation } from './rule';

export const MIGRATE = `Run kube-addons migrate, which moves it to ${CONTROL_PLANE_KEY}.`;

const OTHER_SELECTORS = {
  '/PersistentVolume': ['spec', 'nodeAffinity'],
  'storage.k8s.io/StorageClass': ['allowedTopologies'],
  'node.k8s.io/RuntimeClass': ['scheduling', 'nodeSelector'],
};

export const legacyRoleKey: Rule = {
  id: 'legacy-role-key',
  severity: 'warning',
  description: `An object chooses nodes by \`${LEGACY_ROLE_KEY}\`, or tolerates it without \`${CONTROL_PLANE_KEY}\`.
    The rule covers a pod's node selector, node affinity and spread, and a PersistentVolume's nodes, of which the API server
    warns too. It also covers the nodes of a StorageClass and a RuntimeClass. Run \`kube-addons migrate\`. Tolerating both keys is fine.`,
  check: ({ assessments, nodes, inventory }) => {
    const needsOldLabel = nodes.all.some(({ labels }) => LEGACY_ROLE_KEY in labels && !(CONTROL_PLANE_KEY in labels));
    const hasOldLabel = nodes.all.some(({ labels }) => LEGACY_ROLE_KEY in labels);
    const inPods = assessments.flatMap(({ workload: { entry, path, written } }) => {
      const violations: Violation[] = [];
      const hazard = legacyRoleLabel(written);
      // What kube-addons migrate leaves: the old key beside the new one, for nodes that have only the old.
      const namesBoth = JSON.stringify([written.nodeSelector, written.affinity]).includes(CONTROL_PLANE_KEY);
      // Our own add-ons select by it on purpose where the cluster has no newer label.
      if (hazard && !((entry.isOurs || namesBoth) && needsOldLabel)) {
        violations.push({
          subject: entry,
          path: [...path, ...hazard.field],
          message: `It ${hazard.cause} ${hasOldLabel ? 'The API server warns of it' : 'No node here has it, and the API server warns of it'}.`,
          remedy: namesBoth ? 'Remove the condition on the old key. No node here needs it.' : MIGRATE,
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
    const inOthers = Object.entries(OTHER_SELECTORS).flatMap(([kind, path]) =>
      inventory.input
        .all(kind)
        .filter((it) => !needsOldLabel && JSON.stringify(fieldOf(it, ...path) ?? '').includes(`"${LEGACY_ROLE_KEY}"`))
        .map((subject) => ({
          subject,
          path,
          message: `It selects by ${LEGACY_ROLE_KEY}, a label that most clusters no longer set.`,
          remedy: MIGRATE,
        })),
    );
    return [...inPods, ...inOthers];
  },
};
