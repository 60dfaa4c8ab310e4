import type * as z from 'zod';

export type Schema = z.core.$ZodType;
export type Definition = z.core.$ZodTypes['_zod']['def'];

/** The kinds of value that a schema takes, once wrappers and unions are opened. */
export function choicesOf(schema: Schema): Definition[] {
  const definition = (schema as z.core.$ZodTypes)._zod.def;
  if ('innerType' in definition) return choicesOf(definition.innerType);
  if (definition.type === 'pipe') return choicesOf(definition.in);
  return definition.type === 'union' ? definition.options.flatMap(choicesOf) : [definition];
}

/** The keys that a schema takes as a map, with their own schemas. */
export function fieldsOf(schema: Schema): [string, Schema][] {
  return choicesOf(schema).flatMap((choice) => (choice.type === 'object' ? Object.entries(choice.shape) : []));
}
