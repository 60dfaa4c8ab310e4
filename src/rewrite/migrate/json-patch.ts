import { LIMITS } from '../../manifests/limits';
import { type Collection, fieldsOf, type Member, type Node, type Scalar, scalarOf } from '../../manifests/tree';

/** One step of a JSON patch (RFC 6902). */
export interface Operation {
  member: Member;
  op: Scalar;
  path: Scalar;
  value?: Node;
  /** The keys in the path, without list indexes. */
  names: string[];
  /** The path without its last step. */
  parent: string;
  /** It adds or replaces one item of a list. */
  isOnItem: boolean;
  /** Whether a later operation counts items in a list that this one writes. */
  isIndexedLater: boolean;
}

const isIndex = (step: string): boolean => /^\d+$/.test(step);
const isPosition = (step: string): boolean => step === '-' || isIndex(step);

export const writes = ({ op }: Operation): boolean => op.text === 'add' || op.text === 'replace';

/** The operations of a list, if it is a JSON patch. */
export function readPatch({ members }: Collection): Operation[] | undefined {
  const operations: Operation[] = [];
  const indexed = new Set<string>();
  for (const member of members.toReversed()) {
    const fields = fieldsOf(member.value);
    const [op, path] = [scalarOf(fields.get('op')?.value), scalarOf(fields.get('path')?.value)];
    if (!op || !path) return undefined;
    const steps = path.text.split('/').slice(0, LIMITS.depth);
    const parent = steps.slice(0, -1).join('/');
    const isOnItem = isPosition(steps.at(-1) ?? '');
    operations.push({
      member,
      op,
      path,
      value: fields.get('value')?.value,
      names: steps.filter((it) => it && !isPosition(it)).map((it) => it.replaceAll('~1', '/').replaceAll('~0', '~')),
      parent,
      isOnItem,
      isIndexedLater: indexed.has(isOnItem ? parent : path.text),
    });
    for (let length = steps.findLastIndex(isIndex); length > 0; length--) indexed.add(steps.slice(0, length).join('/'));
  }
  return operations.reverse();
}
