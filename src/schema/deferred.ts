import * as z from 'zod/mini';
import { $constructor } from 'zod/v4/core';
import { once } from '../kube/remember';

// `z.optional` asks a `z.lazy` whether it has a default, and so builds it even for a key that is absent.
const Deferred = $constructor<z.ZodMiniLazy>('Deferred', (schema, definition) => {
  z.ZodMiniLazy.init(schema, definition);
  schema._zod.optin = undefined;
  schema._zod.optout = undefined;
});

/**
 * A large schema for a prop that most configs leave out, built when the first value reaches it: building schemas is a
 * large part of the command's start. `optionalProp` goes outside, and `namedType` inside. Not for a required prop,
 * whose error would lose the description.
 */
export function deferred<T extends z.ZodMiniObject | z.ZodMiniRecord | z.ZodMiniArray | z.ZodMiniPipe>(
  make: () => T,
): z.ZodMiniLazy<T> {
  return new Deferred({ type: 'lazy', getter: once(make) }) as z.ZodMiniLazy<T>;
}
