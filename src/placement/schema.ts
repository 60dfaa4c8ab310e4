import * as z from 'zod/mini';
import { namedType, optionalProp } from '../schema/documented';
import { labels, objectName } from '../schema/fields';
import { affinity, toleration } from './kubernetes-schemas';

export const CONTROL_PLANE_MODES = ['default', 'allow', 'prefer', 'require', 'avoid'] as const;

// No key has a schema default: an add-on's placement replaces the shared one only in the keys that it names.
export const placementSchema = namedType(
  'PlacementProps',
  z.strictObject({
    controlPlane: optionalProp(
      z.enum(CONTROL_PLANE_MODES),
      '`allow` tolerates the taints of control plane nodes, `prefer` also favours those nodes, and `require` runs ' +
        'only there. `avoid` stays off them even where they have no taint. Omitted, or `default`: none of these.',
    ),
    nodeSelector: optionalProp(labels, 'Labels that a node must also have. Omitted: no further condition.'),
    tolerations: optionalProp(z.array(toleration), 'Added to those of `controlPlane`. Omitted: none.'),
    affinity: optionalProp(
      affinity,
      'Added to that of `controlPlane`, whose condition is added to each of your node terms. Omitted: none.',
    ),
    spread: optionalProp(
      z.enum(['prefer', 'require', 'none']),
      'How firmly replicas of a Deployment are spread evenly over nodes. Both `prefer` and `require` also favour different zones. ' +
        "Omitted: `prefer` for add-ons, and no change to other people's workloads.",
    ),
    priorityClassName: optionalProp(
      objectName,
      'The priority of the pods. Omitted: `system-cluster-critical` for CoreDNS, and none for anything else.',
    ),
    tolerateUninitialized: optionalProp(
      z.boolean(),
      'Start on nodes that the cloud provider has not yet initialized, in case it needs DNS to. Omitted: wait.',
    ),
  }),
);

export type Placement = z.output<typeof placementSchema>;

export function optsIn({ controlPlane }: Placement): boolean {
  return controlPlane === 'allow' || controlPlane === 'prefer' || controlPlane === 'require';
}
