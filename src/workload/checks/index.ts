import { checkIntent, checkPriority } from './placement';
import { checkHostPorts, checkListeners } from './ports';
import { checkReplicas, checkRollout } from './replicas';
import { checkGoRuntime, checkGuarantees } from './resources';
import { checkAnnotationSize, checkPod } from './structure';
import type { Check } from './subject';

// prettier-ignore
export const CHECKS: Check[] = [
  checkIntent, checkPriority, checkListeners, checkHostPorts, checkGuarantees, checkGoRuntime, checkReplicas,
  checkRollout, checkPod, checkAnnotationSize,
];
