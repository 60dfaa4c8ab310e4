import * as z from 'zod';
import { ADDONS as REGISTRY } from '../addons';
import type { AddonDescription } from '../addons/description';
import { clusterSchema } from '../placement/cluster';
import { placementSchema } from '../placement/schema';

/** The add-ons by their key in the config, in the order in which they are applied. */
export const ADDONS = Object.fromEntries(REGISTRY.map((addon) => [addon.key, addon]));

export const sharedShape = {
  $schema: z.string().optional().describe('Where editors find the JSON Schema. It changes nothing.'),
  cluster: clusterSchema.optional().describe("For every add-on. An add-on's own `cluster` replaces it key by key."),
  placement: placementSchema
    .optional()
    .describe("For every add-on. An add-on's own `placement` replaces it key by key."),
};

function entryOf({ key, schema, multiple, summary }: AddonDescription): [string, z.ZodType] {
  return [
    key,
    (multiple ? z.union([schema, z.array(schema)]) : schema).optional().describe(`${summary} Omitted: none.`),
  ];
}

export const configSchema = z
  .strictObject({ ...sharedShape, ...Object.fromEntries(REGISTRY.map(entryOf)) })
  .meta({ id: 'AddonsConfig' });
