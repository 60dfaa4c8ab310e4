import type { Directive } from './syntax';

const DEEPEST_BLOCK = 20;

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
  for (const [, quoted, closingQuote, bare, newline] of text.matchAll(TOKEN)) {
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

function nest(tokens: Token[]): Directive[] | CorefileFault {
  const top: Directive[] = [];
  const open: Directive[] = [];
  let current: Directive | undefined;
  for (const { text, line, startsLine } of tokens) {
    const siblings = open.at(-1)?.block ?? top;
    if (text === '}') {
      if (!open.pop()) return { line, cause: 'this } closes no block' };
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
function expandSnippets(top: Directive[]): Directive[] {
  const snippets = new Map<string, Directive[]>();
  // A snippet imported twice says nothing new, and dropping repeats keeps nested imports from multiplying.
  const expand = (lines: Directive[]): Directive[] => [
    ...new Set(lines.flatMap((it) => (it.words[0] === 'import' && snippets.get(it.words[1] ?? '')) || [it])),
  ];
  return expand(
    top.flatMap((directive) => {
      const name = /^\((.*)\)$/.exec(directive.words.join(' '))?.[1];
      const block = directive.block && expand(directive.block);
      if (name === undefined) return [{ ...directive, ...(block && { block }) }];
      snippets.set(name, block ?? []);
      return [];
    }),
  );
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
