import { endOfLine, isBreak, type Span, type Splice } from '../text';
import { type Member, nodesIn } from './nodes';

// Nothing here searches to the end of a line without need: minified JSON is one line, however large.

const isSpace = (character: string | undefined): boolean => character === ' ' || character === '\t';

export function skipSpaces(text: string, offset: number): number {
  while (isSpace(text[offset])) offset++;
  return offset;
}

export function skipSpacesBack(text: string, offset: number): number {
  while (isSpace(text[offset - 1])) offset--;
  return offset;
}

/** Moves from the end of one token to the start of the next, over spaces, line ends and comments. */
export function skipBlanks(text: string, offset: number): number {
  for (;;) {
    if (text[offset] === '#') offset = endOfLine(text, offset);
    else if (isSpace(text[offset]) || isBreak(text[offset])) offset++;
    else return offset;
  }
}

const isLineStart = (text: string, offset: number): boolean =>
  offset === 0 || isBreak(text[offset - 1]) || text[offset - 1] === '\ufeff';

export function beginsLine(text: string, offset: number): boolean {
  return isLineStart(text, skipSpacesBack(text, offset));
}

/** Whether at most a comment follows on this line. */
export function endsLine(text: string, offset: number): boolean {
  const next = text[skipSpaces(text, offset)];
  return next === undefined || next === '#' || isBreak(next);
}

export function breakAt(text: string, offset: number): string {
  return text.startsWith('\r\n', offset) ? '\r\n' : text.charAt(offset);
}

export function breakBefore(text: string, offset: number): string {
  if (offset >= 2 && text.startsWith('\r\n', offset - 2)) return '\r\n';
  return isBreak(text[offset - 1]) ? text.charAt(offset - 1) : '';
}

/** What starts a new line at the column of the offset, with the line end that is used around there. */
export function newLineAt(text: string, offset: number): string {
  let start = offset;
  while (!isLineStart(text, start)) start--;
  const lineEnd = breakAt(text, endOfLine(text, offset)) || breakBefore(text, start) || '\n';
  return lineEnd + text.slice(start, offset).replace(/[^\t]/g, ' ');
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

export const inOrder = (edits: readonly Splice[]): Splice[] =>
  edits.toSorted((a, b) => a.start - b.start || a.end - b.end);
