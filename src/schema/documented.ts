// Props with their descriptions, from which the types, the JSON Schema and the reference are generated.
import * as z from 'zod/mini';

/** Our own, so that our names stay out of the registry that a user's schemas share. */
export const documentation = z.registry<{ id?: string; description?: string }>();

export const propDescriptionOf = (schema: z.core.$ZodType): string | undefined =>
  documentation.get(schema)?.description;

/** Changes the schema that it is given, so give it one that no other prop shares. */
export function withDescription<T extends z.ZodMiniType>(schema: T, description: string): T {
  documentation.add(schema, { description });
  return schema;
}

/** The description also follows "is required" in an error. It goes on a copy, since props may share a schema. */
export const requiredProp = <T extends z.ZodMiniType>(schema: T, description: string): T =>
  withDescription(schema.clone(), description);

/** The description says what happens without it, after "Omitted:". */
export const optionalProp = <T extends z.ZodMiniType>(schema: T, description: string): z.ZodMiniOptional<T> =>
  withDescription(z.optional(schema), description);

export const propWithDefault = <T extends z.ZodMiniType>(
  schema: T,
  value: z.core.util.NoUndefined<z.output<T>>,
  description: string,
): z.ZodMiniDefault<T> => withDescription(z._default(schema, value), description);

/** A map of props that all have defaults, which apply when the whole map is left out too. */
export const propGroup = <T extends z.ZodMiniType>(schema: T, description: string): z.ZodMiniPrefault<T> =>
  withDescription(z.prefault(schema, {} as z.input<T>), description);

/** Gives a schema the name of its exported type. */
export function namedType<T extends z.ZodMiniType>(id: string, schema: T, description?: string): T {
  documentation.add(schema, description ? { id, description } : { id });
  return schema;
}
