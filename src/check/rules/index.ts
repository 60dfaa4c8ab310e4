import { blockedDrain } from './blocked-drain';
import { controlPlanePort } from './control-plane-port';
import { controlPlaneResources } from './control-plane-resources';
import { dnsAddress } from './dns-address';
import { excludedFromLoadBalancer } from './excluded-from-load-balancer';
import { fieldTooNew } from './field-too-new';
import { immutableClusterIp } from './immutable-cluster-ip';
import { immutableSelector } from './immutable-selector';
import { keylessToleration } from './keyless-toleration';
import { legacyRoleKey } from './legacy-role-key';
import { missingNamespace } from './missing-namespace';
import { notModelled } from './not-modelled';
import { orderDependent } from './order-dependent';
import { pendingPods } from './pending-pods';
import { podSecurity } from './pod-security';
import type { Rule } from './rule';
import { singleNode } from './single-node';
import { stalledRollout } from './stalled-rollout';
import { tightenedNamespace } from './tightened-namespace';

export const RULES: readonly Rule[] = [
  ...pendingPods,
  orderDependent,
  notModelled,
  stalledRollout,
  blockedDrain,
  controlPlanePort,
  excludedFromLoadBalancer,
  immutableSelector,
  immutableClusterIp,
  dnsAddress,
  missingNamespace,
  podSecurity,
  tightenedNamespace,
  fieldTooNew,
  controlPlaneResources,
  singleNode,
  legacyRoleKey,
  keylessToleration,
];
