import type { Path } from '../kube/json';
import type { Span } from './text';

/** A node's span leaves out its anchor and tag. That of a missing value is empty, and follows its `:` or `-`. */
interface Anchorable extends Span {
  anchor?: Span;
  tag?: string;
  /** Absent if nothing refers to it. */
  aliases?: Alias[];
}

export interface Scalar extends Anchorable {
  kind: 'scalar';
  value: unknown;
  /** Before YAML made a number or a boolean of it: `1.30`, where the value is 1.3. */
  text: string;
  style: 'plain' | 'quoted' | 'block';
  /** Without quotes or a block's header. */
  content: Span;
}

export interface Collection extends Anchorable {
  kind: 'mapping' | 'sequence';
  isFlow: boolean;
  members: Member[];
}

export interface Alias extends Span {
  kind: 'alias';
  target: Scalar | Collection;
}

export type Node = Scalar | Collection | Alias;

/** A list item from its dash, or a mapping entry from its key, to the end of its value. */
export interface Member extends Span {
  parent: Collection;
  key?: Scalar | Alias;
  value: Node;
}

export const resolve = (node: Node): Scalar | Collection => (node.kind === 'alias' ? node.target : node);

export function scalarOf(node: Node | undefined): Scalar | undefined {
  const resolved = node && resolve(node);
  return resolved?.kind === 'scalar' ? resolved : undefined;
}

/** Nothing for null, or for what is not a scalar. */
export function textOf(node: Node | undefined): string | undefined {
  const scalar = scalarOf(node);
  return scalar?.value === null ? undefined : scalar?.text;
}

export function itemsOf(node: Node | undefined): Member[] {
  const resolved = node && resolve(node);
  return resolved?.kind === 'sequence' ? resolved.members : [];
}

/** An entry's key as it ends up in JSON. */
export const nameOf = ({ key }: Member): string => String(scalarOf(key)?.value);

/** The mappings that an entry brings in, if its key is `<<`. The one that wins comes last. */
export function mergedBy({ key, value }: Member): Node[] | undefined {
  if (key?.kind !== 'scalar' || key.text !== '<<' || key.style !== 'plain') return undefined;
  return resolve(value).kind === 'sequence'
    ? itemsOf(value)
        .map((item) => item.value)
        .reverse()
    : [value];
}

/**
 * A mapping's entries by name, with those that merge keys bring in. For kubectl the later one wins, even if it is merged.
 * In standard YAML, which `ownKeysWin` asks for, a merged entry never replaces another.
 */
export function fieldsOf(node: Node | undefined, ownKeysWin = false): Map<string, Member> {
  const fields = new Map<string, Member>();
  const mapping = node && resolve(node);
  if (mapping?.kind !== 'mapping') return fields;
  for (const member of mapping.members) {
    const bases = mergedBy(member);
    if (!bases) fields.set(nameOf(member), member);
    for (const base of (ownKeysWin ? bases?.reverse() : bases) ?? []) {
      for (const [name, merged] of fieldsOf(base, ownKeysWin)) {
        if (!ownKeysWin || !fields.has(name)) fields.set(name, merged);
      }
    }
  }
  return fields;
}

/** What a node means, with its aliases expanded. */
export function valueOf(node: Node, ownKeysWin = false): unknown {
  const resolved = resolve(node);
  if (resolved.kind === 'scalar') return resolved.value;
  if (resolved.kind === 'sequence') return resolved.members.map(({ value }) => valueOf(value, ownKeysWin));
  const fields = [...fieldsOf(resolved, ownKeysWin)];
  return Object.fromEntries(fields.map(([name, { value }]) => [name, valueOf(value, ownKeysWin)]));
}

/** Returns a function from a path to the members along it, as far as they are written. */
export function pathFollower(root: Node, ownKeysWin: boolean): (path: Path) => Member[] {
  const fields = new Map<Node, Map<string, Member>>();
  return (path) => {
    const members: Member[] = [];
    for (const key of path) {
      const node = resolve(members.at(-1)?.value ?? root);
      if (node.kind === 'mapping' && !fields.has(node)) fields.set(node, fieldsOf(node, ownKeysWin));
      const member = fields.get(node)?.get(String(key)) ?? itemsOf(node)[Number(key)];
      if (!member) break;
      members.push(member);
    }
    return members;
  };
}

/** The nodes written inside a member, in the order of the text. Aliases are not followed. */
export function nodesIn({ key, value }: Member): Node[] {
  const inner = value.kind === 'mapping' || value.kind === 'sequence' ? value.members.flatMap(nodesIn) : [];
  return [...(key ? [key] : []), value, ...inner];
}
