import * as z from 'zod';
import { labels, objectName } from '../schema/fields';
import { affinity, toleration } from './kubernetes-schemas';

export const CONTROL_PLANE_MODES = ['default', 'allow', 'prefer', 'require', 'avoid'] as const;

// No key has a schema default: an add-on's placement replaces the shared one only in the keys that it names.
export const placementSchema = z
  .strictObject({
    controlPlane: z
      .enum(CONTROL_PLANE_MODES)
      .optional()
      .describe(
        '`allow` tolerates the taints of control plane nodes, `prefer` also favours those nodes, and `require` runs ' +
          'only there. `avoid` stays off them even where they have no taint. Omitted, or `default`: none of these.',
      ),
    nodeSelector: labels.optional().describe('Labels that a node must also have. Omitted: no further condition.'),
    tolerations: z.array(toleration).optional().describe('Added to those of `controlPlane`. Omitted: none.'),
    affinity: affinity
      .optional()
      .describe('Added to that of `controlPlane`, whose condition is added to each of your node terms. Omitted: none.'),
    spread: z
      .enum(['prefer', 'require', 'none'])
      .optional()
      .describe(
        'How firmly replicas of a Deployment are spread evenly over nodes. Both `prefer` and `require` also favour different zones. ' +
          "Omitted: `prefer` for add-ons, and no change to other people's workloads.",
      ),
    priorityClassName: objectName
      .optional()
      .describe(
        'The priority of the pods. Omitted: `system-cluster-critical` for CoreDNS, and none for anything else.',
      ),
    tolerateUninitialized: z
      .boolean()
      .optional()
      .describe(
        'Start on nodes that the cloud provider has not yet initialized, in case it needs DNS to. Omitted: wait.',
      ),
  })
  .meta({ id: 'PlacementProps' });

export type Placement = z.output<typeof placementSchema>;

export function optsIn({ controlPlane }: Placement): boolean {
  return controlPlane === 'allow' || controlPlane === 'prefer' || controlPlane === 'require';
}
