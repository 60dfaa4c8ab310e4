import * as z from 'zod/mini';

export const optionsSchema = z.partial(
  z.strictObject({ namespace: z.string(), ignore: z.array(z.string()), strict: z.boolean() }),
);
