/** A stretch of a file's text. */
export interface Span {
  start: number;
  end: number;
}

/** Text to put in place of a span. */
export interface Splice extends Span {
  text: string;
}

export const insertion = (offset: number, text: string): Splice => ({ start: offset, end: offset, text });

export const isBreak = (character: string | undefined): boolean => character === '\n' || character === '\r';

export function endOfLine(text: string, offset: number): number {
  while (offset < text.length && !isBreak(text[offset])) offset++;
  return offset;
}

/** A stretch of the text with the splices made. They must be in order, and deletions may overlap. */
export function applySplices(
  text: string,
  splices: readonly Splice[],
  span: Span = { start: 0, end: text.length },
): string {
  let result = '';
  let from = span.start;
  for (const splice of splices) {
    result += text.slice(from, splice.start) + splice.text;
    from = Math.max(from, splice.end);
  }
  return result + text.slice(from, span.end);
}
