import { checkPlacedPod } from '../../placement/checks';
import { neverOnControlPlane, onlyOnControlPlane } from '../../kube/predicates';
import { mayRunOnControlPlane, roleLabelOf, toleratesControlPlane } from '../../placement/cluster';
import { optsIn } from '../../placement/schema';
import type { Check } from './subject';

export const checkIntent: Check = ({ pod }, { props: { placement, cluster }, diagnostics }) => {
  checkPlacedPod(pod, placement, cluster, diagnostics);
  if (pod.tolerations?.some(({ key }) => !key)) {
    diagnostics.error(
      ['placement', 'tolerations'],
      'a toleration has no key, so the pods would stay on cordoned and unreachable nodes. Name each taint.',
    );
  }
  const mode = placement.controlPlane;
  const lostAffinity =
    (mode === 'require' && !onlyOnControlPlane(pod)) || (mode === 'avoid' && !neverOnControlPlane(pod));
  if ((lostAffinity && roleLabelOf(cluster)) || (optsIn(placement) && !toleratesControlPlane(pod, cluster))) {
    diagnostics.error(
      ['placement'],
      `the pods no longer follow placement.controlPlane: ${mode}. ` +
        'Add to them with placement.affinity and placement.tolerations, which keep ours.',
    );
  }
};

export const checkPriority: Check = ({ pod, yieldsToControlPlane }, { namespace, props: { cluster }, diagnostics }) => {
  const path = ['placement', 'priorityClassName'];
  const name = pod.priorityClassName;
  if (!name?.startsWith('system-')) return;
  if (cluster.distribution === 'gke' && namespace !== 'kube-system') {
    diagnostics.warn(
      path,
      `GKE admits ${name} pods outside kube-system only under a ResourceQuota for that class. ` +
        `Create one in ${namespace}, or choose another class.`,
    );
  }
  if (!yieldsToControlPlane || !mayRunOnControlPlane(pod, cluster)) return;
  const fix = 'Omit it, or use a class of your own below 2000000000.';
  if (name === 'system-node-critical') {
    diagnostics.error(path, `${name} would rank ingress above pods of the control plane, which it could evict. ${fix}`);
  } else {
    diagnostics.warn(path, `${name} ranks ingress with pods of the control plane, which then cannot evict it. ${fix}`);
  }
};
