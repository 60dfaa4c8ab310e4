import * as z from 'zod';
import { $constructor } from 'zod/v4/core';
import { once } from '../kube/remember';

// `.optional()` asks a `z.lazy` whether it has a default, and so builds it even for a key that is absent.
const Deferred = $constructor<z.ZodLazy>('Deferred', (schema, definition) => {
  z.ZodLazy.init(schema, definition);
  schema._zod.optin = undefined;
  schema._zod.optout = undefined;
});

/**
 * A large schema for a prop that most configs leave out, built when the first value reaches it: building schemas is a
 * large part of the command's start. `.optional()` and `.describe()` go outside, and `.meta()` inside. Not for a
 * required prop, whose error would lose the description.
 */
export function deferred<T extends z.ZodObject | z.ZodRecord | z.ZodArray>(make: () => T): z.ZodLazy<T> {
  return new Deferred({ type: 'lazy', getter: once(make) }) as z.ZodLazy<T>;
}
