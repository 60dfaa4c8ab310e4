import * as z from 'zod';
import { coreDns } from '../addons/coredns';
import { ingressGce } from '../addons/ingress-gce';
import { traefik } from '../addons/traefik';
import { clusterSchema } from '../placement/cluster';
import { placementSchema } from '../placement/schema';

/** The add-ons by their key in the config, in the order in which they are applied. */
export const ADDONS = { coreDns, traefik, ingressGce };

export const sharedShape = {
  $schema: z.string().optional().describe('Where editors find the JSON Schema. It changes nothing.'),
  cluster: clusterSchema.optional().describe("For every add-on. An add-on's own `cluster` replaces it key by key."),
  placement: placementSchema
    .optional()
    .describe("For every add-on. An add-on's own `placement` replaces it key by key."),
};

export const configSchema = z
  .strictObject({
    ...sharedShape,
    coreDns: coreDns.schema.optional().describe('Cluster DNS. `{}` takes every default. Omitted: none.'),
    traefik: z
      .union([traefik.schema, z.array(traefik.schema)])
      .optional()
      .describe('One Traefik, or a list of them, each with its own `name`. Omitted: none.'),
    ingressGce: ingressGce.schema
      .optional()
      .describe("Google's load balancer controller, for clusters that you run on Compute Engine. Omitted: none."),
  })
  .meta({ id: 'AddonsConfig' });
