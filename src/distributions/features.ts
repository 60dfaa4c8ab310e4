import { isAtLeast } from '../kube/version';

export const OLDEST_KUBERNETES = '1.23';
/** Assumed when no version is given. Raising it would change users' output, so it stays. */
export const ASSUMED_KUBERNETES = '1.34';

/** The first Kubernetes version in which each field works without a feature gate. */
export const FEATURE_VERSIONS = {
  spreadNodeTaintsPolicy: '1.26',
  spreadMatchLabelKeys: '1.27',
  unhealthyPodEvictionPolicy: '1.27',
  sleepAction: '1.30',
  trafficDistribution: '1.31',
  preferSameNode: '1.34',
} as const;

export function supports(kubernetesVersion: string, feature: keyof typeof FEATURE_VERSIONS): boolean {
  return isAtLeast(kubernetesVersion, FEATURE_VERSIONS[feature]);
}
