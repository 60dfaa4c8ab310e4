import type { Span } from '../text';

interface Written {
  end: number;
  /** Whether the old key is in it, or in anything that it refers to. */
  holdsKey: boolean;
}

interface Anchorable extends Written {
  anchor?: Span;
  tag?: string;
  /** Absent if nothing refers to it. */
  aliases?: Alias[];
}

export interface Scalar extends Anchorable {
  kind: 'scalar';
  value: string;
  style: 'plain' | 'quoted' | 'block';
  /** Without quotes or a block's header. */
  content: Span;
  /** The documents that this string holds, if it holds YAML or JSON with a role key. */
  embedded?: Node[];
}

export interface Collection extends Anchorable {
  kind: 'mapping' | 'sequence';
  isFlow: boolean;
  members: Member[];
}

export interface Alias extends Written {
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

export function resolve(node: Node): Scalar | Collection {
  return node.kind === 'alias' ? node.target : node;
}

export function scalarOf(node: Node | undefined): Scalar | undefined {
  const resolved = node && resolve(node);
  return resolved?.kind === 'scalar' ? resolved : undefined;
}

export function isNull(node: Node): boolean {
  const scalar = scalarOf(node);
  return scalar?.style === 'plain' && !scalar.tag && /^(?:|~|null|Null|NULL)$/.test(scalar.value);
}

/** Nothing for null, or for what is not a scalar. */
export function textOf(node: Node | undefined): string | undefined {
  return node && !isNull(node) ? scalarOf(node)?.value : undefined;
}

export function itemsOf(node: Node | undefined): Member[] {
  const resolved = node && resolve(node);
  return resolved?.kind === 'sequence' ? resolved.members : [];
}

/** The mappings that an entry brings in, if its key is `<<`. The first wins. */
export function mergedBy({ key, value }: Member): Node[] | undefined {
  if (key?.kind !== 'scalar' || key.value !== '<<' || key.style !== 'plain') return undefined;
  return resolve(value).kind === 'sequence' ? itemsOf(value).map((item) => item.value) : [value];
}

/** A mapping's entries by name, with those that merge keys bring in. */
export function fieldsOf(node: Node | undefined): Map<string, Member> {
  const fields = new Map<string, Member>();
  const mapping = node && resolve(node);
  if (mapping?.kind !== 'mapping') return fields;
  for (const member of mapping.members) {
    const bases = mergedBy(member);
    if (!bases) fields.set(scalarOf(member.key)?.value ?? '', member);
    for (const [name, inherited] of bases?.flatMap((base) => [...fieldsOf(base)]) ?? []) {
      if (!fields.has(name)) fields.set(name, inherited);
    }
  }
  return fields;
}

/** The nodes written inside a member, in the order of the text. Aliases are not followed. */
export function nodesIn({ key, value }: Member): Node[] {
  const inner = value.kind === 'mapping' || value.kind === 'sequence' ? value.members.flatMap(nodesIn) : [];
  return [...(key ? [key] : []), value, ...inner];
}

/** Those of the members that hold an anchor which an alias outside them all still needs. */
export function findReferredTo(members: readonly Member[]): Set<Member> {
  const inside = new Set(members.flatMap(nodesIn));
  const isNeeded = (node: Node): boolean => node.kind !== 'alias' && !!node.aliases?.some((it) => !inside.has(it));
  return new Set(members.filter((member) => nodesIn(member).some(isNeeded)));
}
