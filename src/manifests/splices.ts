import {
  beginsLine,
  breakAt,
  breakBefore,
  columnOf,
  endOfLine,
  endsLine,
  newLineAt,
  skipBlanks,
  skipMatch,
  skipSpaces,
  skipSpacesBack,
  type Span,
} from './text';
import { type Collection, type Member, nodesIn } from './tree';

/** Text to put in place of a span. */
export interface Splice extends Span {
  text: string;
}

export const insertion = (offset: number, text: string): Splice => ({ start: offset, end: offset, text });

/** Splices at one offset keep their order, so make those of an inner collection before those of the outer one. */
export const inOrder = (splices: readonly Splice[]): Splice[] =>
  splices.toSorted((a, b) => a.start - b.start || a.end - b.end);

/** A stretch of the text with the splices made. They must be in order, and deletions may overlap. */
export function applySplices(text: string, splices: readonly Splice[], span = { start: 0, end: text.length }): string {
  let result = '';
  let from = span.start;
  for (const splice of splices) {
    result += text.slice(from, splice.start) + splice.text;
    from = Math.max(from, splice.end);
  }
  return result + text.slice(from, span.end);
}

/** The comments from the start of a member to an offset at or past its end. */
export function commentsIn(text: string, member: Member, end: number): Span[] {
  const scalars = nodesIn(member).flatMap((node) => (node.kind === 'scalar' ? [node.content] : []));
  const comments: Span[] = [];
  let from = member.start;
  for (const scalar of [...scalars, { start: end, end }]) {
    for (const { index, 0: comment } of text.slice(from, scalar.start).matchAll(/(?<=^|\s)#[^\r\n]*/g)) {
      comments.push({ start: from + index, end: from + index + comment.length });
    }
    from = scalar.end;
  }
  return comments;
}

/** Where the comma after a member of a flow collection is. */
function commaAfter(text: string, member: Member): number | undefined {
  const offset = skipBlanks(text, member.end);
  return member.parent.isFlow && text[offset] === ',' ? offset : undefined;
}

/** Takes a member out, with its comma, and leaves its comments where it stood. */
function remove(text: string, member: Member, isAtTail: boolean): Splice {
  const comma = commaAfter(text, member);
  const afterComma = comma === undefined ? member.end : comma + 1;
  const commentsUpTo = (end: number): string[] =>
    commentsIn(text, member, end).map((span) => text.slice(span.start, span.end));

  if (beginsLine(text, member.start) && endsLine(text, afterComma)) {
    const end = endOfLine(text, afterComma);
    const comments = commentsUpTo(end);
    if (comments.length > 0) return { start: member.start, end, text: comments.join(newLineAt(text, member.start)) };
    const start = skipSpacesBack(text, member.start);
    if (end < text.length) return { start, end: end + breakAt(text, end).length, text: '' };
    return { start: start - breakBefore(text, start).length, end, text: '' };
  }

  // It shares a line, as in `[a, b]`, or as the first key after a dash does.
  let end = skipBlanks(text, afterComma);
  if (member.parent.isFlow) end = isAtTail || endsLine(text, afterComma) ? afterComma : skipSpaces(text, afterComma);
  const comments = commentsUpTo(end).map((comment) => comment + newLineAt(text, member.start));
  const start = beginsLine(text, member.start) ? member.start : skipSpacesBack(text, member.start);
  if (comments.length > 0) return { start, end, text: (beginsLine(text, start) ? '' : ' ') + comments.join('') };
  return { start: member.parent.isFlow && end === afterComma ? start : member.start, end, text: '' };
}

/** `endsWithComma` says whether the last text needs one. */
function addToFlow(text: string, member: Member, texts: readonly string[], endsWithComma: boolean): Splice[] {
  const comma = commaAfter(text, member);
  const afterComma = comma === undefined ? member.end : comma + 1;
  const hasOwnLine = beginsLine(text, member.start);
  const isMinified = !/\s/.test(text.slice(member.start - 1, member.end));
  const gap = hasOwnLine ? newLineAt(text, member.start) : isMinified ? '' : ' ';
  // On a line of its own the new member goes after this one's comment, which would otherwise become its own.
  const offset = hasOwnLine && endsLine(text, afterComma) ? endOfLine(text, afterComma) : afterComma;
  const added = insertion(offset, texts.map((it) => gap + it).join(',') + (endsWithComma ? ',' : ''));
  return comma === undefined ? [insertion(member.end, member.value.start === member.end ? ' ,' : ','), added] : [added];
}

function addToBlock(text: string, member: Member, texts: readonly string[]): Splice {
  // Comments that are indented further belong to the member.
  const ownComments = new RegExp(String.raw`(?:\r?\n {${columnOf(text, member.start) + 1},}#.*)+`, 'y');
  const newLine = newLineAt(text, member.start);
  return insertion(skipMatch(ownComments, text, endOfLine(text, member.end)), newLine + texts.join(newLine));
}

/** Removes members of a list or mapping, and writes new ones after those that stay, in the collection's own layout. */
export function spliceMembers(
  text: string,
  { members, isFlow }: Collection,
  addedAfter: (member: Member, last: Member) => string[],
  removed: ReadonlySet<Member> = new Set(),
): Splice[] {
  const last = members.findLast((member) => !removed.has(member));
  const hasTrailingComma = members.slice(-1).some((member) => commaAfter(text, member) !== undefined);
  return members.flatMap((member): Splice[] => {
    if (!last || removed.has(member)) return [remove(text, member, !last || member.start > last.start)];
    const texts = addedAfter(member, last);
    const needsComma = member !== last || hasTrailingComma;
    if (texts.length > 0)
      return isFlow ? addToFlow(text, member, texts, needsComma) : [addToBlock(text, member, texts)];
    const comma = needsComma ? undefined : commaAfter(text, member);
    return comma === undefined ? [] : [{ start: comma, end: comma + 1, text: '' }];
  });
}
