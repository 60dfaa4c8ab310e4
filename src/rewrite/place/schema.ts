import * as z from 'zod';
import { clusterSchema } from '../../placement/cluster';
import { placementSchema } from '../../placement/schema';
import { labels, matching, quantity } from '../../schema/fields';

const kind = matching(/^[A-Za-z][A-Za-z0-9]*$/, 'is not a kind. Write it as in a manifest, such as Deployment.');

const kinds = z.array(kind).min(1).optional();
const names = z.array(z.string().min(1)).min(1).optional();

export const placeOptionsSchema = z
  .strictObject({
    placement: placementSchema.describe('Where the pods may run. It is added to the placement that they have.'),
    cluster: clusterSchema
      .prefault({})
      .describe('Decides the node role label and the taints. Omitted: upstream conventions on a current Kubernetes.'),
    qos: z
      .enum(['guaranteed'])
      .optional()
      .describe(
        'Makes CPU and memory requests equal limits: a request rises to its limit, and a missing limit takes the ' +
          'request. Containers with neither get a warning. Omitted: resources stay as they are.',
      ),
    defaultResources: z
      .strictObject({
        cpu: quantity.optional().describe('Such as `100m`. Omitted: none is added.'),
        memory: quantity.optional().describe('Such as `128Mi`. Omitted: none is added.'),
      })
      .meta({ id: 'PlaceDefaultResources' })
      .optional()
      .describe(
        'The request of a container that states neither a request nor a limit. With `qos`, it is the limit too. ' +
          'Omitted: such a container stays as it is.',
      ),
    kinds: kinds.describe(
      'Only workloads of these kinds, in any letter case. A custom resource is placed only if its kind is listed. ' +
        'Omitted: every built-in kind that holds a pod.',
    ),
    names: names.describe('Only workloads with these names. Omitted: any name.'),
    labels: labels
      .optional()
      .describe('Only workloads that have all these labels, on the object itself and not its pods. Omitted: any.'),
    exclude: z
      .strictObject({
        kinds: kinds.describe('Workloads of these kinds, in any letter case. Omitted: none.'),
        names: names.describe('Workloads with these names. Omitted: none.'),
        labels: labels
          .optional()
          .describe('Workloads that have all these labels, on the object itself. Omitted: none.'),
      })
      .meta({ id: 'PlaceExclusions' })
      .optional()
      .describe('Workloads to leave alone. One that matches any of these keys is left out. Omitted: none.'),
  })
  .meta({ id: 'PlaceOptions' });

// The generated type, so that the public signatures do not depend on zod.
export type { PlaceOptions } from '../../schema/props';
export type PlaceSettings = z.output<typeof placeOptionsSchema>;
