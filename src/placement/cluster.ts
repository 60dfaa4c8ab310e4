import * as z from 'zod/mini';
import { ASSUMED_KUBERNETES, OLDEST_KUBERNETES } from '../distributions/features';
import { type Distribution, DISTRIBUTION_NAMES, DISTRIBUTIONS, UNKNOWN_DISTRIBUTION } from '../distributions/table';
import { neverOnControlPlane, onlyOnControlPlane, toleratesEitherRoleKey, toleratesKey } from '../kube/predicates';
import type { Scheduling } from '../kube/types';
import { isAtLeast } from '../kube/version';
import { CONTROL_PLANE_KEY, LEGACY_ROLE_KEY } from '../kube/well-known';
import { cidr } from '../schema/addresses';
import { namedType, optionalProp, propWithDefault } from '../schema/documented';
import { count, matching, version } from '../schema/fields';

export const clusterSchema = namedType(
  'ClusterProps',
  z.strictObject({
    distribution: optionalProp(
      z.enum(DISTRIBUTION_NAMES),
      "Decides node role labels, taints, reserved ports, and the names and address of the cluster's DNS. " +
        'Omitted: upstream conventions, and no DNS address.',
    ),
    kubernetesVersion: propWithDefault(
      version.check(
        z.refine(
          (it) => isAtLeast(it, OLDEST_KUBERNETES),
          `is too old. Kubernetes ${OLDEST_KUBERNETES} is the oldest supported.`,
        ),
        z.refine(
          (it) => !isAtLeast(it, '2.0'),
          "is not a Kubernetes version. Use the server's version from kubectl version.",
        ),
      ),
      ASSUMED_KUBERNETES,
      'Fields that this version lacks are left out. The default output needs 1.27.',
    ),
    controlPlaneNodes: optionalProp(
      count,
      'How many control plane nodes are registered. Omitted: replica counts are not checked against it.',
    ),
    serviceCidr: optionalProp(
      cidr,
      "The primary Service range. DNS takes its tenth address. Omitted: the distribution's default.",
    ),
    imageRegistry: optionalProp(
      matching(
        /^[A-Za-z0-9.-]+(?::\d+)?(?:\/[a-z0-9._-]+)*$/,
        'is not a registry. Write a host with an optional port and path, and no scheme: mirror.example:5000/public.',
      ),
      'Replaces the registry of every default image. An `image` that you give is used as written.',
    ),
  }),
);

export type Cluster = z.output<typeof clusterSchema>;

export function distributionOf({ distribution }: Cluster): Distribution {
  return distribution ? DISTRIBUTIONS[distribution] : UNKNOWN_DISTRIBUTION;
}

/** The label to select by. The API server warns of the old key, so it is used only where there is no other. */
export function roleLabelOf(cluster: Cluster): string | undefined {
  const { roleLabel, roleLabelSince } = distributionOf(cluster);
  return roleLabelSince && !isAtLeast(cluster.kubernetesVersion, roleLabelSince) ? LEGACY_ROLE_KEY : roleLabel;
}

/** Whether the pod gets past this cluster's taint. OpenShift keeps the old key, which the others left in 1.24. */
export function toleratesControlPlane(pod: Scheduling, cluster: Cluster): boolean {
  const hasOldTaint = cluster.distribution === 'openshift' || !isAtLeast(cluster.kubernetesVersion, '1.24');
  return toleratesKey(pod, hasOldTaint ? LEGACY_ROLE_KEY : CONTROL_PLANE_KEY);
}

export function mayRunOnControlPlane(pod: Scheduling, cluster: Cluster): boolean {
  if (!roleLabelOf(cluster) || neverOnControlPlane(pod)) return false;
  return toleratesEitherRoleKey(pod) || onlyOnControlPlane(pod) || !!distributionOf(cluster).untainted;
}
