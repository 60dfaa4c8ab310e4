import * as pulumi from '@pulumi/pulumi';
import { isRecord, type Path, valueAt } from '../kube/json';
import { isLate, mapMembers, membersOf } from './inputs';

// A transform's props may hold, at any depth, Outputs, promises, the engine's wrapper of a secret, and its unknown.

const isWrapped = (value: unknown): boolean =>
  isLate(value) || pulumi.isUnknown(value) || (isRecord(value) && pulumi.runtime.isRpcSecret(value));

export function holdsWrapped(value: unknown): boolean {
  return isWrapped(value) || membersOf(value).some(([, member]) => holdsWrapped(member));
}

/** Maps what is inside one wrapper, and leaves those further in as they are. */
function within(wrapped: unknown, map: (value: unknown) => unknown): unknown {
  if (pulumi.Output.isInstance(wrapped)) return wrapped.apply(map);
  if (wrapped instanceof Promise) return wrapped.then(map);
  if (pulumi.isUnknown(wrapped)) return wrapped;
  return pulumi.secret(true).apply(() => map(pulumi.runtime.unwrapRpcSecret(wrapped)));
}

/** The value at a path, in a form that `pulumi.output` unwraps. It is only as unknown or secret as the way to it. */
export function readAt(root: unknown, path: Path): unknown {
  if (isWrapped(root)) return within(root, (value) => readAt(value, path));
  const [key, ...rest] = path;
  if (key !== undefined) return root === undefined ? undefined : readAt(valueAt(root, [key]), rest);
  return mapMembers(root, (member) => readAt(member, []));
}

/** A copy with fields set in the map at a path. Without such a map, nothing changes. */
export function assignAt(root: unknown, path: Path, fields: Record<string, unknown>): unknown {
  if (isWrapped(root)) return within(root, (value) => assignAt(value, path, fields));
  if (!isRecord(root)) return root;
  const [key, ...rest] = path;
  return key === undefined ? { ...root, ...fields } : { ...root, [key]: assignAt(root[key], rest, fields) };
}
