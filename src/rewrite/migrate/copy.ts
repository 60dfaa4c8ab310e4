import { applySplices, commentsIn, inOrder, type Splice } from '../../manifests/splices';
import { beginsLine, breakBefore, endsLine, skipSpaces, skipSpacesBack, type Span } from '../../manifests/text';
import { fieldsOf, type Member, type Node, nodesIn, resolve, type Scalar } from '../../manifests/tree';
import type { Rewording } from './plan';

export function reword(text: string, { content }: Scalar, change: (text: string) => string): Splice {
  return { ...content, text: change(text.slice(content.start, content.end)) };
}

/** Takes out a comment or an anchor with the space that set it apart, and its line if nothing else is on it. */
function erase(text: string, { start, end }: Span): Splice {
  if (!endsLine(text, end)) return { start, end: skipSpaces(text, end), text: '' };
  const from = skipSpacesBack(text, start);
  return { start: from - (beginsLine(text, start) ? breakBefore(text, from).length : 0), end, text: '' };
}

/** A node on one line, with aliases and merge keys spelled out. */
function writeOut(node: Node, rewording: Rewording): string {
  const resolved = resolve(node);
  if (resolved.kind === 'scalar') {
    const value = rewording.get(resolved)?.(resolved.text) ?? resolved.text;
    const written = resolved.style === 'plain' && !/[,[\]{}\n]/.test(value) ? value : JSON.stringify(value);
    return resolved.tag ? `${resolved.tag} ${written}` : written;
  }
  if (resolved.kind === 'sequence')
    return `[${resolved.members.map((it) => writeOut(it.value, rewording)).join(', ')}]`;
  const entries = [...fieldsOf(resolved).values()].map(({ key, value }) =>
    [key, value].map((part) => part && writeOut(part, rewording)).join(': '),
  );
  return `{ ${entries.join(', ')} }`;
}

/** A list's item in the style of the original, reworded, and without its comments and anchors. */
export function copyOf(text: string, member: Member, rewording: Rewording): string {
  const nodes = nodesIn(member);
  if (![...rewording.keys()].every((scalar) => nodes.includes(scalar))) {
    return (member.parent.isFlow ? '' : '- ') + writeOut(member.value, rewording);
  }
  const anchors = nodes.flatMap((node) => (node.kind !== 'alias' && node.anchor ? [node.anchor] : []));
  const edits = [
    ...[...anchors, ...commentsIn(text, member, member.end)].map((span) => erase(text, span)),
    ...[...rewording].map(([scalar, change]) => reword(text, scalar, change)),
  ];
  const copy = applySplices(text, inOrder(edits), member);
  // A dash that had only an anchor or a comment beside it takes the first key, where the columns allow.
  const lone = /^-[\r\n]+( +)(?=\S)/.exec(copy);
  if (!lone || copy.slice(0, 2) === text.slice(member.start, member.start + 2)) return copy;
  const gap = (lone[1]?.length ?? 0) - (member.start - skipSpacesBack(text, member.start)) - 1;
  return gap > 0 && beginsLine(text, member.start) ? `-${' '.repeat(gap)}${copy.slice(lone[0].length)}` : copy;
}
