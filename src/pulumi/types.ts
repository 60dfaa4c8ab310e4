import type * as pulumi from '@pulumi/pulumi';

/** `T`, with an Output or a promise allowed in place of any value inside it. */
export type WithOutputs<T> = T extends object ? { [K in keyof T]: pulumi.Input<WithOutputs<T[K]>> } : T;

export interface TakeOverArgs {
  /**
   * Takes over the objects that the cluster already has: our fields win over their installer's, and `pulumi destroy`
   * leaves the add-on running. The provider needs `upsertExistingObjects: true`. Afterwards, `{ force: false }` keeps
   * the protection from deletion, and makes a conflict with another writer fail the update.
   * @defaultValue `false`
   */
  readonly takeOver?: boolean | { readonly force?: boolean };
}
