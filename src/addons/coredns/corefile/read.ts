import type { Directive } from './syntax';

const DEEPEST_BLOCK = 20;
// More than the longest Corefile can hold, so only snippets that multiply reach it.
const MOST_WORDS = 200_000;

interface Token {
  text: string;
  line: number;
  startsLine: boolean;
}

export interface CorefileFault {
  line: number;
  cause: string;
}

// A quoted word, a comment, or a bare word. A # inside a bare word ends it, and hides the rest of that word.
const TOKEN = /"((?:[^"\\]|\\[^])*)("?)|#.*|([^\s#]+)(?:#\S*)?|(\n)/g;

function tokenize(text: string): Token[] | CorefileFault {
  const tokens: Token[] = [];
  let line = 1;
  let startsLine = true;
  for (const [, quoted, closingQuote, bare, newline] of text.replaceAll('\r', '').matchAll(TOKEN)) {
    if (newline) [line, startsLine] = [line + 1, true];
    if (quoted !== undefined && !closingQuote) return { line, cause: 'a quote is never closed' };
    const word = bare ?? quoted?.replace(/\\[^]/g, (pair) => (pair === '\\"' ? '"' : pair));
    if (word === undefined) continue;
    tokens.push({ text: word, line, startsLine });
    line += word.split('\n').length - 1;
    startsLine = false;
  }
  return tokens;
}

export const commentsIn = (text: string): string[] =>
  [...text.matchAll(TOKEN)].flatMap(([token]) => (token.startsWith('#') ? token.trim() : []));

const snippetName = ({ words }: Directive): string | undefined =>
  words.length === 1 ? /^\((.*)\)$/.exec(words[0] ?? '')?.[1] : undefined;

function nest(tokens: Token[]): Directive[] | CorefileFault {
  const top: Directive[] = [];
  const open: Directive[] = [];
  let current: Directive | undefined;
  for (const { text, line, startsLine } of tokens) {
    const siblings = open.at(-1)?.block ?? top;
    if (text === '}') {
      const closed = open.pop();
      if (!closed) return { line, cause: 'this } closes no block' };
      if (open.length === 0 && !startsLine && closed.block?.length && snippetName(closed) === undefined)
        return { line, cause: "a server block's } must be on a line of its own" };
      current = undefined;
    } else if (text === '{') {
      // Only a server block may open on the line after its name.
      if (!current || (startsLine && open.length > 0)) return { line, cause: "a { must be on its directive's line" };
      if (open.push(Object.assign(current, { block: [] })) > DEEPEST_BLOCK)
        return { line, cause: 'blocks nest too deeply' };
      current = undefined;
    } else if (current && (!startsLine || (open.length === 0 && current.words.at(-1)?.endsWith(',')))) {
      current.words.push(text);
    } else {
      siblings.push((current = { words: [text], line }));
    }
  }
  const unclosed = open.at(-1);
  return unclosed ? { line: unclosed.line ?? 1, cause: 'a block is never closed' } : top;
}

/** Puts each snippet's lines where it is imported. Imports of files stay, as we cannot see those. */
function expandSnippets(top: Directive[]): Directive[] | CorefileFault {
  const snippets = new Map<string, Directive[]>();
  let wordsLeft = MOST_WORDS;
  const expand = (directive: Directive, depth: number): Directive[] => {
    const { words, block } = directive;
    wordsLeft -= depth > 2 * DEEPEST_BLOCK ? Infinity : words.length;
    const each = (lines: Directive[]): Directive[] =>
      lines.flatMap((it) => (wordsLeft < 0 ? [] : expand(it, depth + 1)));
    const snippet = words[0] === 'import' && snippets.get(words[1] ?? '');
    return snippet ? each(snippet) : [{ ...directive, ...(block && { block: each(block) }) }];
  };

  const servers: Directive[][] = [];
  for (const directive of top) {
    const { line = 1, block = [] } = directive;
    const name = snippetName(directive);
    if (name === undefined) servers.push(expand(directive, 0));
    else if (snippets.has(name)) return { line, cause: 'this snippet is defined twice' };
    else snippets.set(name, block);
    if (wordsLeft < 0) return { line, cause: 'snippets import each other in a circle or too often' };
  }
  return servers.flat();
}

/** Reads a Corefile into its server blocks, by the rules of CoreDNS's own reader. */
export function readCorefile(text: string): Directive[] | CorefileFault {
  const tokens = tokenize(text);
  const top = Array.isArray(tokens) ? nest(tokens) : tokens;
  if (!Array.isArray(top)) return top;
  const [first, ...rest] = top;
  // A file with a single server block may leave its braces out.
  if (first && !first.block && first.words[0] !== 'import') return [{ ...first, block: rest }];
  return expandSnippets(top);
}
