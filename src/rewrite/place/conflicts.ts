import type { Path } from '../../kube/json';
import { Diagnostics } from '../../kube/problems';
import type { PodSpec } from '../../kube/types';
import type { Scheduling } from '../../placement/apply';
import { checkPlacedPod, type Remedies } from '../../placement/checks';
import { neverOnControlPlane, onlyOnControlPlane } from '../../placement/reach';
import type { PlaceSettings } from './schema';

/** Worded to suit both flags and options. */
export const PLACE_REMEDIES: Remedies = {
  k0sNodes: 'Make sure that yours are.',
  contradiction: 'Remove one, or use another mode.',
  legacyLabel: 'Move it to the new key with kube-addons migrate.',
  pinnedValue: 'Remove that condition, and let the mode choose the nodes.',
  untolerated: 'Use the mode require.',
  taintedDomain: 'Make the spread preferred, or use the mode avoid.',
};

/** Checks how the placement gets on with what the pod's author chose, which is never removed. */
export function checkConflicts(
  pod: PodSpec,
  placed: Scheduling,
  path: Path,
  { placement, cluster }: PlaceSettings,
  diagnostics: Diagnostics,
): void {
  const mode = placement.controlPlane;
  const fix = 'Remove that condition, or leave this workload out of the selection.';
  if (pod.nodeName) {
    diagnostics.warn([...path, 'nodeName'], 'names a node, so the scheduler is not asked. Remove it to let pods move.');
  }
  if (mode === 'avoid' && onlyOnControlPlane(pod)) {
    return diagnostics.error(path, `already requires control plane nodes, so with "avoid" no node can match. ${fix}`);
  }
  if (mode === 'require' && neverOnControlPlane(pod)) {
    return diagnostics.error(path, `already excludes control plane nodes, so with "require" no node can match. ${fix}`);
  }
  if ((mode === 'allow' || mode === 'prefer') && neverOnControlPlane(pod)) {
    diagnostics.warn(path, `excludes control plane nodes, so "${mode}" does not bring it there. ${fix}`);
  }

  // The shared checks point at an add-on's props. Here, the same fields are in the pod.
  const found = new Diagnostics();
  checkPlacedPod(placed, placement, cluster, found, PLACE_REMEDIES);
  const inPod = ([, field]: Path): Path => (field === 'affinity' || field === 'nodeSelector' ? [...path, field] : path);
  for (const error of found.errors) diagnostics.error(inPod(error.path), error.message);
  for (const warning of found.warnings) diagnostics.warn(inPod(warning.path), warning.message);
}
