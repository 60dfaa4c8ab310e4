import { beginsLine, columnOf, endsLine, type Span } from '../../manifests/text';

export interface Tag extends Span {
  /** `word` prints part of a line, `lines` prints whole lines, and the rest print nothing. */
  role: 'open' | 'else' | 'close' | 'silent' | 'word' | 'lines';
  /** For a tag that prints lines, their indentation. */
  column: number;
}

// A tag that is never closed runs to the end of the text, so that no search starts twice.
const TAG = new RegExp(
  [
    /\{\{-?\s*\/\*[^]*?(?:\*\/\s*-?\}\}|$)/,
    /\{\{(?:"(?:[^"\\\n]|\\.)*"?|`[^`]*`?|[^"`])*?(?:\}\}|$)/,
    /\{%[^]*?(?:%\}|$)/,
    /(?<!\$)\{#[^]*?(?:#\}|$)/,
    /<%[^]*?(?:%>|$)/,
    /[$%]\{(?!\{)[^}\n]*\}?/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

function roleOf(text: string, { start, end }: Span): Tag['role'] {
  const tag = text.slice(start, end);
  const keyword = /^(?:\{\{|\{%|<%|%\{)[-+~]?\s*(\w+)/.exec(tag)?.[1] ?? '';
  if (/^(?:if|unless|case|range|for|with|define|block|macro|call|filter|raw)$/.test(keyword)) return 'open';
  if (/^<%.*\bdo\b[^%]*%>$/.test(tag)) return 'open';
  if (/^(?:else|elif|elsif|when)$/.test(keyword)) return 'else';
  if (/^end(?:if|for|with|block|macro|call|filter|raw)?$/.test(keyword)) return 'close';
  if (/^(?:\{\{-?\s*(?:\/\*|\$\w+\s*:?=)|\{#|<%(?!=)|\{%(?!.*\binclude\b))/.test(tag)) return 'silent';
  const isLast = endsLine(text, end) || text.startsWith('{{', end);
  return isLast && (beginsLine(text, start) || /indent\b/.test(tag)) ? 'lines' : 'word';
}

/** The tags of Go's templates, Jinja, ERB, Terraform and envsubst, in order. */
export function tagsIn(text: string): Tag[] {
  return Array.from(text.matchAll(TAG), ({ 0: tag, index: start }) => {
    const span = { start, end: start + tag.length };
    const role = roleOf(text, span);
    const indent = /indent[ (]+(\d+)/.exec(tag)?.[1];
    return { ...span, role, column: indent ? Number(indent) : role === 'lines' ? columnOf(text, start) : 0 };
  });
}

/** The stretches that a condition or a loop controls, inner ones first. Nothing if the tags do not pair up. */
export function branchesOf(tags: readonly Tag[]): Span[] | undefined {
  const branches: Span[] = [];
  const starts: number[] = [];
  for (const tag of tags) {
    if (tag.role === 'else' || tag.role === 'close') {
      const start = starts.pop();
      if (start === undefined) return undefined;
      branches.push({ start, end: tag.start });
    }
    if (tag.role === 'else' || tag.role === 'open') starts.push(tag.end);
  }
  return starts.length === 0 ? branches : undefined;
}
