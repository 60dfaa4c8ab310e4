import { valueAt } from '../kube/json';
import type { ObjectsByRole, Operation, Patch } from './draft';

/** An entry of a list in which a later edit of the props can move it. */
const MOVABLE_ENTRY = /^(.*?\/(?:ports|env|imagePullSecrets|sysctls|topologySpreadConstraints))\/(\d+)(?:\/|$)/;
/** The first of these that an entry has says which one it is. */
const IDENTIFYING_KEYS = ['containerPort', 'port', 'topologyKey', 'name'];

function testsFor({ path }: Operation, object: unknown): Operation[] {
  const [, list, index] = MOVABLE_ENTRY.exec(path) ?? [];
  if (list === undefined) return [];
  const entries = (valueAt(object, list.split('/').slice(1)) ?? []) as Record<string, unknown>[];
  const entry = entries[Number(index)];
  const key = IDENTIFYING_KEYS.find((it) => entry?.[it] !== undefined);
  if (!entry || !key) return [];
  const sharesNumber = entry.protocol && entries.some((it) => it !== entry && it[key] === entry[key]);
  return [key, ...(sharesNumber ? ['protocol'] : [])].map((it) => ({
    op: 'test',
    path: `${list}/${index}/${it}`,
    value: entry[it],
  }));
}

/** Puts a `test` before each operation on a numbered entry, so that it fails rather than change another entry. */
export function withGuards(patches: readonly Patch[], roles: ObjectsByRole): Patch[] {
  return patches.map((patch) => ({
    ...patch,
    operations: patch.operations.flatMap((operation) => [...testsFor(operation, roles[patch.role]), operation]),
  }));
}
