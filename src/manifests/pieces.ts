import { LIMITS, TOO_DEEP } from './limits';
import type { Piece } from './parser';
import { refuseAt, skipMatch, type Source } from './text';

export const LOOKS_LIKE_JSON = /^\s*(?:\[\s*)?\{\s*"/;
const WHITESPACE = /\s*/y;
// Joining files with `cat` leaves byte-order marks at the start of later documents too.
const MARK_AT_DOCUMENT_START =
  /\ufeff(?:(?<=^\ufeff|(?:^|\n)---.*\r?\n(?:[ \t]*(?:#.*)?\r?\n)*\ufeff)|(?=(?:[ \t]*(?:#.*)?\r?\n)*---\s))/g;

/**
 * Where each JSON value in a row starts, as `kubectl get -o json` twice or `jq '.items[]'` prints them.
 * `JSON.parse` has no depth limit of its own, so that is checked on the way.
 */
function startsOfJsonValues(source: Source): number[] {
  const { text } = source;
  const starts: number[] = [];
  let depth = 0;
  let inString = false;
  for (let offset = 0; offset < text.length; offset++) {
    const character = text[offset];
    if (inString) {
      if (character === '\\') offset++;
      else if (character === '"') inString = false;
    } else if (character === '"') inString = true;
    else if (character === '{' || character === '[') {
      if (++depth > LIMITS.depth) refuseAt(source, offset, 'over-limit', TOO_DEEP);
    } else if ((character === '}' || character === ']') && --depth === 0) {
      const next = skipMatch(WHITESPACE, text, offset + 1);
      if (text[next] !== '{') break;
      starts.push(text[next - 1] === '\ufeff' ? next - 1 : next);
    }
  }
  return starts;
}

/** A source as one piece, unless it is several files in a row. A piece leaves out its byte-order mark. */
export function piecesOf(source: Source): Piece[] {
  const { text } = source;
  const marks = Array.from(text.matchAll(MARK_AT_DOCUMENT_START), ({ index }) => index);
  const values = LOOKS_LIKE_JSON.test(text) ? startsOfJsonValues(source) : [];
  const starts = [...new Set([0, ...marks, ...values])].sort((a, b) => a - b);
  return starts.map((from, index) => {
    const start = text[from] === '\ufeff' ? from + 1 : from;
    return { start, text: text.slice(start, starts[index + 1]) };
  });
}
