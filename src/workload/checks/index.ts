import { checkIntent, checkPriority } from './placement';
import { checkHostPorts, checkListeners } from './ports';
import { checkReplicas, checkRollout } from './replicas';
import { checkGoRuntime, checkGoRuntimeForLoad, checkGuarantees, checkLoad } from './resources';
import { checkAnnotationSize, checkPod } from './structure';
import type { Check } from './subject';

// prettier-ignore
export const CHECKS: Check[] = [
  checkIntent, checkPriority, checkListeners, checkHostPorts, checkGuarantees, checkGoRuntime, checkLoad,
  checkGoRuntimeForLoad, checkReplicas, checkRollout, checkPod, checkAnnotationSize,
];
