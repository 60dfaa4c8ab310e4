import * as z from 'zod/mini';
import { middlewareSchema } from '../../../src/addons/traefik/schema/middlewares';

const SCALARS = [true, 1, 404, 'admins', '/a', 'http://a.test', '10.0.0.0/8', 'gzip'];
const SAMPLES = [...SCALARS, ['compress'], ...SCALARS.map((value) => [value]), { 'X-A': 'b' }];

function sampleOf(schema: z.ZodMiniType): any {
  if (schema instanceof z.ZodMiniOptional) return sampleOf(schema.def.innerType as z.ZodMiniType);
  if (!(schema instanceof z.ZodMiniObject)) return SAMPLES.find((sample) => schema.safeParse(sample).success);
  return Object.fromEntries(Object.entries(schema.shape).map(([key, member]) => [key, sampleOf(member)]));
}

/** One middleware of each kind but `plugin`, with every setting that the schema has. */
export function everyMiddleware(): Record<string, object> {
  const kinds = Object.entries(middlewareSchema().shape).filter(([kind]) => kind !== 'plugin');
  const all = Object.fromEntries(kinds.map(([kind, schema]) => [kind, { [kind]: sampleOf(schema) }]));
  const { includedContentTypes, ...compress } = all.compress!.compress;
  return { ...all, compress: { compress }, included: { compress: { includedContentTypes } } };
}
