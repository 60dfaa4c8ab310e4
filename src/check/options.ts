import * as z from 'zod';

export const optionsSchema = z
  .strictObject({ namespace: z.string(), ignore: z.array(z.string()), strict: z.boolean() })
  .partial();
