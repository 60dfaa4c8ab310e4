import * as z from 'zod/mini';
import { configSchema } from '../../src/config/schema';
import { definedAddonSchema } from '../../src/custom/schema';
import { placeOptionsSchema } from '../../src/rewrite/place';
import { documentation } from '../../src/schema/documented';

export type Node = z.core.JSONSchema.JSONSchema;

// As the user writes it: a prop with a default is optional.
export const toJsonSchema = (schema: z.ZodMiniType): Node =>
  z.toJSONSchema(schema, { io: 'input', target: 'draft-7', metadata: documentation });

export const configJsonSchema = (): Node => ({ title: 'kube-addons config', ...toJsonSchema(configSchema) });

/** Every named schema, by name. */
export function namedSchemas(): Record<string, Node> {
  return toJsonSchema(z.object({ config: configSchema, place: placeOptionsSchema, defined: definedAddonSchema }))
    .definitions as Record<string, Node>;
}

export function referenceOf(node: Node): string | undefined {
  return (node.$ref ?? node.allOf?.[0]?.$ref)?.split('/').at(-1);
}

/** A prop's meaning, and what omitting it gives. */
export function describe({ description = '', default: value }: Node): { meaning: string; whenOmitted?: string } {
  const [meaning = '', stated] = description.split(/ ?Omitted: /);
  const hasOwnDefault = value !== undefined && typeof value !== 'object';
  return { meaning, whenOmitted: stated ?? (hasOwnDefault ? `\`${String(value)}\`` : undefined) };
}
