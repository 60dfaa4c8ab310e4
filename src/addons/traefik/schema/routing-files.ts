import * as z from 'zod';
import { deferred } from '../../../schema/deferred';
import * as field from '../../../schema/fields';

// Traefik passes over a file with any other ending.
const fileName = (longest: number) =>
  field.matching(
    new RegExp(`^(?=.{1,${longest}}$)[A-Za-z0-9][\\w.-]*\\.(?:ya?ml|toml)$`),
    `is not the name of a routing file. Use up to ${longest} letters, digits and hyphens, ending in .yaml, .yml or .toml.`,
  );

const source = deferred(() =>
  z
    .strictObject({
      configMapName: field.objectName.optional().describe("A ConfigMap in the add-on's namespace. Omitted: a Secret."),
      secretName: field.objectName.optional().describe("A Secret in the add-on's namespace. Omitted: a ConfigMap."),
      keys: z.array(fileName(253)).min(1).optional().describe('The files to take from it. Omitted: all.'),
    })
    .refine((it) => !it.configMapName !== !it.secretName, 'needs exactly one of configMapName and secretName.')
    .meta({ id: 'RoutingFilesSourceProps' }),
);

export const routingFilesShape = {
  routingFiles: z
    // The name becomes part of an annotation's key, which is short.
    .record(fileName(59), field.text)
    .optional()
    .describe("Files for Traefik's file provider, as text by name. A change rolls the pods. Omitted: none."),
  routingFilesFrom: z
    .array(source)
    .optional()
    .describe('ConfigMaps and Secrets that hold such files. A change is read without a restart. Omitted: none.'),
};
