import { LIMITS, TOO_DEEP, TOO_MANY_ALIASES } from './limits';
import { type Dialect, parsePiece, type ParserState, type Piece } from './parser';
import { piecesOf } from './pieces';
import { EMPTY_ITEM_FIX, refuseSyntax } from './syntax-errors';
import {
  breakBefore,
  columnOf,
  endOfLine,
  refuseAt,
  skipBlanks,
  skipMatch,
  skipWhitespaceBack,
  type Source,
} from './text';
import { type Alias, type Collection, type Member, mergedBy, type Node, resolve, type Scalar } from './tree';

/** A node that the parser has finished, the offset from which it looked for it, and the value that it made of it. */
interface Parsed {
  from: number;
  node: Node;
  result: unknown;
}

const ANCHOR_OR_ALIAS = /[&*][^\s,[\]{}]+/y;
const TAG = /!\S*/y;
const EXPLICIT_KEY = /\?(?=\s)/y;
const LINE_BREAK = /\r\n?|\n/y;

/** In `[a:]` and `{a:, b: c}`, kubectl reads the colon as part of the word. */
export const endsWithColon = (text: string, offset: number): boolean =>
  text[offset] === ':' && /^\S:[,\]}]/.test(text.slice(offset - 1, offset + 2));

function missingValue(offset: number, value: unknown = null): Scalar {
  const span = { start: offset, end: offset };
  return { kind: 'scalar', ...span, value, text: '', style: 'plain', content: span };
}

/** The parser says only where it starts and stops looking for each node. This finds the exact spans between. */
class TreeBuilder {
  readonly roots: Parsed[] = [];
  private readonly open: { from: number; children: Parsed[] }[] = [];
  private readonly anchors = new Map<string, Scalar | Collection>();
  private readonly sizes = new Map<Node, { values: number; depth: number }>();
  private readonly text: string;
  private aliasedValues = 0;

  constructor(private readonly source: Source) {
    this.text = source.text;
  }

  listen(piece: Piece, event: 'open' | 'close', state: ParserState): void {
    const position = piece.start + Math.min(state.position, piece.text.length);
    if (event === 'open') return void this.open.push({ from: position, children: [] });
    const { from, children } = this.open.pop() ?? { from: position, children: [] };

    let anchor, tag;
    let [cursor, start] = [from, skipBlanks(this.text, from)];
    for (; ; start = skipBlanks(this.text, cursor)) {
      if (!anchor && state.anchor !== null && this.text[start] === '&') {
        anchor = { start, end: (cursor = skipMatch(ANCHOR_OR_ALIAS, this.text, start)) };
      } else if (!tag && state.tag !== null && this.text[start] === '!') {
        tag = this.text.slice(start, (cursor = skipMatch(TAG, this.text, start)));
      } else break;
    }

    let node: Node;
    // The parser first tries many a value as a key, and then reports it a second time.
    const [first] = children;
    if (state.kind === 'mapping' || state.kind === 'sequence') {
      node =
        first && first.result === state.result ? first.node : this.collection(state.kind, start, position, children);
    } else if (state.kind === 'scalar') {
      node = this.scalar(start, position, state.result, Math.min(piece.start + state.lineStart, position));
    } else if (this.text[start] === '*' && start < position) node = first?.node ?? this.alias(start);
    else node = missingValue(cursor, tag === '!' ? '' : state.result);

    if (anchor && node.kind !== 'alias') {
      this.anchors.set(this.text.slice(anchor.start + 1, anchor.end), Object.assign(node, { anchor }));
    }
    if (tag) Object.assign(node, { tag });
    (this.open.at(-1)?.children ?? this.roots).push({ from, node, result: state.result });
    if (this.open.length === 0) this.anchors.clear();
  }

  private scalar(start: number, position: number, value: unknown, lineStart: number): Scalar {
    const first = this.text[start];
    const style = first === '|' || first === '>' ? 'block' : first === '"' || first === "'" ? 'quoted' : 'plain';
    let end = skipWhitespaceBack(this.text, position);
    let content = { start, end };
    if (style === 'quoted') content = { start: start + 1, end: end - 1 };
    if (style === 'block') {
      const header = endOfLine(this.text, start);
      const keepsBlankLines = /^.\d?\+/.test(this.text.slice(start, header));
      if (keepsBlankLines) end = Math.max(end, lineStart - breakBefore(this.text, lineStart).length);
      // Spaces at the end of its last line are part of the text.
      while (end < position && /[ \t]/.test(this.text.charAt(end))) end++;
      content = { start: Math.min(skipMatch(LINE_BREAK, this.text, header), end), end };
    }
    const text = typeof value === 'string' ? value : this.text.slice(content.start, content.end);
    return { kind: 'scalar', start, end, value, text, style, content };
  }

  private alias(start: number): Alias {
    const end = skipMatch(ANCHOR_OR_ALIAS, this.text, start);
    const target =
      this.anchors.get(this.text.slice(start + 1, end)) ??
      refuseAt(this.source, start, 'invalid-yaml', 'has an alias inside its own anchor. Write the value out.');
    const { values, depth } = this.sizeOf(target);
    if (this.open.length + depth > LIMITS.depth) refuseAt(this.source, start, 'over-limit', TOO_DEEP);
    this.aliasedValues += values;
    if (this.aliasedValues > LIMITS.aliasedValues) refuseAt(this.source, start, 'over-limit', TOO_MANY_ALIASES);
    const alias: Alias = { kind: 'alias', start, end, target };
    (target.aliases ??= []).push(alias);
    return alias;
  }

  /** Counts what a node stands for without expanding its aliases. */
  private sizeOf(node: Scalar | Collection): { values: number; depth: number } {
    let size = this.sizes.get(node);
    if (size) return size;
    size = { values: 1, depth: 0 };
    for (const { key, value } of node.kind === 'scalar' ? [] : node.members) {
      const inner = this.sizeOf(resolve(value));
      size = { values: size.values + inner.values + (key ? 1 : 0), depth: Math.max(size.depth, inner.depth + 1) };
    }
    if (node.anchor) this.sizes.set(node, size);
    return size;
  }

  private collection(kind: Collection['kind'], start: number, position: number, children: Parsed[]): Collection {
    const isFlow = this.text[start] === (kind === 'mapping' ? '{' : '[') && children[0]?.node.start !== start;
    const parent: Collection = { kind, start, end: position, isFlow, members: [] };
    let cursor = isFlow ? start + 1 : start;
    let next = 0;
    const skipPast = (token: string): boolean => {
      const offset = skipBlanks(this.text, cursor);
      if (this.text[offset] === token) cursor = offset + 1;
      return cursor > offset;
    };
    const take = (): Node => {
      const child = children[next];
      const isHere = child && child.from <= skipBlanks(this.text, cursor);
      if (isHere) next++;
      const isWritten = isHere && (child.node.end > child.node.start || child.node.end > child.from);
      if (!isWritten) return missingValue(cursor);
      cursor = child.node.end;
      return child.node;
    };

    for (let at; (at = skipBlanks(this.text, cursor)) < position - (isFlow ? 1 : 0);) {
      const isItem = kind === 'sequence' && !isFlow;
      const previous = parent.members.at(-1);
      // After a dash with nothing behind it, the parser would take an item of an outer list for one of this list.
      if (
        isItem &&
        previous &&
        previous.end === previous.value.start &&
        columnOf(this.text, at) < columnOf(this.text, start)
      ) {
        refuseAt(this.source, previous.start, 'invalid-yaml', `ends a list with an empty item. ${EMPTY_ITEM_FIX}`);
      }
      cursor = isItem ? at + 1 : skipMatch(EXPLICIT_KEY, this.text, at);
      const isExplicitKey = !isItem && cursor > at;
      const first = take();
      if (isFlow && !isExplicitKey && this.text[at] === '?')
        refuseSyntax(this.source, at, 'a word in brackets starts with ?');
      if (isFlow && first.kind === 'scalar' && first.style === 'plain' && endsWithColon(this.text, cursor)) {
        first.value = first.text += ':';
        first.end = first.content.end = ++cursor;
        next++;
      }
      const hasValue = !isItem && skipPast(':');
      const second = hasValue ? take() : missingValue(cursor);
      let member: Member = { parent, start: at, end: cursor, value: first };
      if (kind === 'mapping') member = this.entry(parent, at, first, second);
      else if (hasValue || isExplicitKey) {
        // The pair in `[a: b]` is a mapping without braces.
        const pair: Collection = { kind: 'mapping', start: at, end: cursor, isFlow, members: [] };
        pair.members.push(this.entry(pair, at, first, second));
        member.value = pair;
      }
      parent.members.push(member);
      if (isFlow) skipPast(',');
      if (cursor <= at) refuseSyntax(this.source, at, 'a key is missing');
    }
    if (!isFlow) parent.end = cursor;
    return parent;
  }

  private entry(parent: Collection, start: number, key: Node, value: Node): Member {
    // This is how `{{ .Values.name }}` parses.
    if (resolve(key).kind !== 'scalar') refuseSyntax(this.source, start, 'a list or a mapping cannot be a key');
    const member = { parent, start, end: value.end, key: key as Scalar | Alias, value };
    if (mergedBy(member)?.some((base) => resolve(base).kind !== 'mapping')) {
      refuseSyntax(this.source, start, '<< takes only mappings');
    }
    return member;
  }
}

/** One tree for each document of a source, or of the given pieces of it. */
export function buildTrees(source: Source, dialect: Dialect = 'kubectl', pieces = piecesOf(source)): Node[] {
  const builder = new TreeBuilder(source);
  for (const piece of pieces) {
    parsePiece(source, piece, { dialect, allowsRepeats: true }, (event, state) => builder.listen(piece, event, state));
  }
  return builder.roots.map(({ node }) => node);
}
