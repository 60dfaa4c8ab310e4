import { blockedDrain } from './blocked-drain';
import { controlPlanePort } from './control-plane-port';
import { controlPlaneResources } from './control-plane-resources';
import { dnsAddress } from './dns-address';
import { emptyService } from './empty-service';
import { excludedFromLoadBalancer } from './excluded-from-load-balancer';
import { fieldTooNew } from './field-too-new';
import { hazardRules } from './hazards';
import { helmOwned } from './helm-owned';
import { immutableClusterIp } from './immutable-cluster-ip';
import { immutableSelector } from './immutable-selector';
import { legacyRoleKey } from './legacy-role-key';
import { loadBalancerPort } from './load-balancer-port';
import { missingNamespace } from './missing-namespace';
import { missingPrerequisites } from './missing-prerequisites';
import { nodeLocalBypass } from './nodelocal-bypass';
import { notModelled } from './not-modelled';
import { orderDependent } from './order-dependent';
import { pendingPods } from './pending-pods';
import { podSecurity } from './pod-security';
import { preemptsPods } from './preempts-pods';
import { resourceQuota } from './resource-quota';
import type { Rule } from './rule';
import { selectsNoNode } from './selects-no-node';
import { singleNode } from './single-node';
import { stalledRollout } from './stalled-rollout';
import { tightenedNamespace } from './tightened-namespace';
import { singleWriterClaim, volumeShortage } from './volumes';

export const RULES: readonly Rule[] = [
  ...pendingPods,
  volumeShortage,
  singleWriterClaim,
  resourceQuota,
  orderDependent,
  notModelled,
  stalledRollout,
  blockedDrain,
  controlPlanePort,
  excludedFromLoadBalancer,
  loadBalancerPort,
  emptyService,
  immutableSelector,
  immutableClusterIp,
  dnsAddress,
  nodeLocalBypass,
  helmOwned,
  missingNamespace,
  ...missingPrerequisites,
  podSecurity,
  tightenedNamespace,
  fieldTooNew,
  controlPlaneResources,
  singleNode,
  legacyRoleKey,
  preemptsPods,
  selectsNoNode,
  ...hazardRules,
];
