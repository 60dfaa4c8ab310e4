import { FILE_HEADERS_ONLY, formatPatch, type StructuredPatchHunk } from 'diff';
import { applySplices, type Splice } from '../manifests/splices';

// The hunks come from the edits, which are known. Searching for them again would take quadratic time.

const CONTEXT = 3;

/** Old lines from one index up to another, and the lines that take their place. */
interface Replacement {
  from: number;
  to: number;
  lines: string[];
}

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

function replacements(text: string, lines: readonly string[], edits: readonly Splice[]): Replacement[] {
  const groups: { from: number; to: number; start: number; end: number; edits: Splice[] }[] = [];
  let [line, lineStart] = [0, 0];
  const lineEnd = (): number => lineStart + (lines[line]?.length ?? 0);
  const moveTo = (offset: number): void => {
    for (; line < lines.length - 1 && lineEnd() <= offset; line++) lineStart = lineEnd();
  };
  for (const edit of edits) {
    moveTo(edit.start);
    let group = groups.at(-1);
    if (!group || group.to <= line) groups.push((group = { from: line, to: 0, start: lineStart, end: 0, edits: [] }));
    moveTo(edit.end);
    group.to = line + 1;
    group.end = lineEnd();
    group.edits.push(edit);
  }
  return groups.map(({ from, to, edits: own, ...span }) => {
    const added = linesOf(applySplices(text, own, span));
    let first = 0;
    for (; from < to && lines[from] === added[first]; first++) from++;
    for (; from < to && first < added.length && lines[to - 1] === added.at(-1); to--) added.pop();
    return { from, to, lines: added.slice(first) };
  });
}

function marked(mark: string, lines: readonly string[]): string[] {
  return lines.flatMap((line) =>
    line.endsWith('\n') ? [mark + line.slice(0, -1)] : [mark + line, '\\ No newline at end of file'],
  );
}

/** A unified diff of the edits, for `git apply` or `patch -p1`. */
export function diffOf(path: string, text: string, edits: readonly Splice[]): string {
  const lines = linesOf(text);
  const all = replacements(text, lines, edits);
  const hunks: StructuredPatchHunk[] = [];
  let hunk: StructuredPatchHunk | undefined;
  let [shown, growth] = [0, 0];
  all.forEach(({ from, to, lines: added }, index) => {
    if (!hunk) {
      shown = Math.max(0, from - CONTEXT);
      hunks.push((hunk = { oldStart: shown + 1, newStart: shown + 1 + growth, oldLines: 0, newLines: 0, lines: [] }));
    }
    const endsHunk = (all[index + 1]?.from ?? Infinity) - to > 2 * CONTEXT;
    const end = endsHunk ? Math.min(lines.length, to + CONTEXT) : to;
    const parts = [marked(' ', lines.slice(shown, from)), marked('-', lines.slice(from, to)), marked('+', added)];
    for (const line of [...parts.flat(), ...marked(' ', lines.slice(to, end))]) hunk.lines.push(line);
    hunk.oldLines += end - shown;
    hunk.newLines += end - shown + added.length - (to - from);
    growth += added.length - (to - from);
    shown = end;
    if (endsHunk) hunk = undefined;
  });
  // `patch` ends a name at its first space, unless a tab and a header follow.
  const [oldHeader, newHeader] = path.includes(' ') ? ['old', 'new'] : [];
  const names = { oldFileName: `a/${path}`, newFileName: `b/${path}` };
  return formatPatch({ ...names, oldHeader, newHeader, hunks }, FILE_HEADERS_ONLY);
}
