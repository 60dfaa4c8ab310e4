import type { Path } from '../../kube/json';
import type { NodeSelectorTerm, PodSpec, Toleration } from '../../kube/types';
import { CONTROL_PLANE_KEY, LEGACY_ROLE_KEY } from '../../kube/well-known';
import { configKeyOf } from './own-addons';
import type { Hit, Rule } from './rule';

export const MIGRATE = `Run kube-addons migrate, which brings in ${CONTROL_PLANE_KEY}.`;

const mentions = (terms: readonly NodeSelectorTerm[], key: string): boolean =>
  terms.some(({ matchExpressions = [] }) => matchExpressions.some((it) => it.key === key));

/** Where a pod chooses nodes by the old key alone. */
function selectingField({ nodeSelector = {}, affinity }: PodSpec): Path | undefined {
  if (LEGACY_ROLE_KEY in nodeSelector) return ['nodeSelector', LEGACY_ROLE_KEY];
  const required = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  const preferred = (affinity?.nodeAffinity?.preferredDuringSchedulingIgnoredDuringExecution ?? []).map(
    (it) => it.preference,
  );
  const isAlone = [required, preferred].some(
    (terms) => mentions(terms, LEGACY_ROLE_KEY) && !mentions(terms, CONTROL_PLANE_KEY),
  );
  return isAlone ? ['affinity', 'nodeAffinity'] : undefined;
}

export const legacyRoleKey: Rule = {
  id: 'legacy-role-key',
  severity: 'warning',
  check: ({ assessments, nodes }) => {
    const hasNewLabel = nodes.all.some(({ labels }) => CONTROL_PLANE_KEY in labels);
    const hasOldLabel = nodes.all.some(({ labels }) => LEGACY_ROLE_KEY in labels);
    return assessments.flatMap(({ workload: { entry, path, written } }) => {
      const hits: Hit[] = [];
      const field = selectingField(written);
      // Our own add-ons select by it on purpose where the cluster has no newer label.
      if (field && !(configKeyOf(entry.object) && hasOldLabel && !hasNewLabel)) {
        hits.push({
          subject: entry,
          path: [...path, ...field],
          message: `It chooses nodes by ${LEGACY_ROLE_KEY}, a label that ${hasOldLabel ? 'newer clusters do not set' : 'no node here has'}.`,
          remedy: MIGRATE,
          setting: ['placement.controlPlane', 'instead, with the right cluster.kubernetesVersion'],
        });
      }
      const tolerations = written.tolerations ?? [];
      const covers = (old: Toleration): boolean =>
        tolerations.some(
          ({ key, effect }) =>
            (!key || key === CONTROL_PLANE_KEY) && (!effect || effect === (old.effect || 'NoSchedule')),
        );
      const index = tolerations.findIndex((it) => it.key === LEGACY_ROLE_KEY && !covers(it));
      if (index >= 0) {
        hits.push({
          subject: entry,
          path: [...path, 'tolerations', index],
          message: `It tolerates ${LEGACY_ROLE_KEY} but not ${CONTROL_PLANE_KEY}, the taint that has replaced it.`,
          remedy: MIGRATE,
          setting: ['placement.controlPlane', 'to allow instead, which tolerates both'],
        });
      }
      return hits;
    });
  },
};
