import {
  type AliasEvent,
  COLLECTION_STYLE,
  type Event,
  EVENT_ID,
  getScalarValue,
  type MappingEvent,
  SCALAR_STYLE,
  type ScalarEvent,
  type SequenceEvent,
} from 'js-yaml';
import { InputError, refuse } from '../../kube/problems';
import { lineFinder } from '../../kube/yaml/positions';
import { readEvents, splitJsonValues } from '../../kube/yaml/read';
import { skipBlanks } from './layout';
import { type Alias, type Collection, type Member, type Node, resolve, type Scalar } from './nodes';
import { mentionsEitherKey, mentionsOldKey } from './spellings';

/** YAML in a string in YAML, and so on. Each level is parsed anew, and deeper ones count as text. */
const EMBEDDING_DEPTH = 4;

export interface ParsedFile {
  documents: Node[];
  /** Every scalar that holds the old key, other than as embedded YAML. */
  mentions: Scalar[];
}

/** Builds nodes from the parser's events, which say where scalars are but not where dashes and brackets are. */
class TreeBuilder {
  readonly mentions: Scalar[] = [];
  private readonly events: Event[];
  private readonly anchors = new Map<string, Scalar | Collection>();
  private next = 0;
  /** The end of the last token read. */
  private cursor = 0;

  /** `base` is where the text starts in its file. */
  constructor(
    private readonly text: string,
    private readonly base: number,
    private readonly depth: number,
  ) {
    this.events = readEvents({ name: '', text });
  }

  build(): ParsedFile {
    const documents: Node[] = [];
    while (this.events[this.next++]) {
      this.anchors.clear();
      if (!this.isAtEnd()) documents.push(this.node());
      this.next++;
    }
    return { documents, mentions: this.mentions };
  }

  private isAtEnd(): boolean {
    return this.events[this.next]?.type === EVENT_ID.POP;
  }

  private fail(message: string): never {
    return refuse(message, { line: lineFinder(this.text)(this.cursor) });
  }

  private skipPast(token: string): void {
    const offset = skipBlanks(this.text, this.cursor);
    if (this.text[offset] === token) this.cursor = offset + 1;
  }

  private node(): Node {
    const event = this.events[this.next++] as AliasEvent | ScalarEvent | MappingEvent | SequenceEvent;
    if (event.type === EVENT_ID.ALIAS) return this.alias(event);
    const node = event.type === EVENT_ID.SCALAR ? this.scalar(event) : this.collection(event);
    if (event.tagStart >= 0) node.tag = this.text.slice(event.tagStart, event.tagEnd);
    if (event.anchorStart >= 0) {
      node.anchor = { start: this.base + event.anchorStart - 1, end: this.base + event.anchorEnd };
      this.anchors.set(this.text.slice(event.anchorStart, event.anchorEnd), node);
    }
    return node;
  }

  private alias({ anchorStart, anchorEnd }: AliasEvent): Alias {
    this.cursor = anchorEnd;
    const name = this.text.slice(anchorStart, anchorEnd);
    const target = this.anchors.get(name) ?? this.fail(`is not valid YAML: no anchor is called ${name}. Define it.`);
    const alias: Alias = { kind: 'alias', target, end: this.base + anchorEnd, holdsKey: target.holdsKey };
    (target.aliases ??= []).push(alias);
    return alias;
  }

  private scalar(event: ScalarEvent): Scalar {
    const isBlock = event.style === SCALAR_STYLE.LITERAL_BLOCK || event.style === SCALAR_STYLE.FOLDED_BLOCK;
    const style = isBlock ? 'block' : event.style === SCALAR_STYLE.PLAIN ? 'plain' : 'quoted';
    let end = Math.max(this.cursor, event.anchorEnd, event.tagEnd, event.valueEnd);
    if (isBlock && this.text[end - 1] === '\n') end--;
    if (isBlock && this.text[end - 1] === '\r') end--;
    this.cursor = style === 'quoted' ? end + 1 : end;

    const start = event.valueStart < 0 ? end : Math.min(event.valueStart, end);
    const value = getScalarValue(this.text, event);
    const hasRoleKey = mentionsEitherKey(value);
    const inner = hasRoleKey ? this.embedded(event, value) : undefined;
    const scalar: Scalar = {
      kind: 'scalar',
      value,
      style,
      content: { start: this.base + start, end: this.base + end },
      end: this.base + this.cursor,
      holdsKey: hasRoleKey && mentionsOldKey(value),
      embedded: inner?.documents,
    };
    for (const mention of inner?.mentions ?? (scalar.holdsKey ? [scalar] : [])) this.mentions.push(mention);
    return scalar;
  }

  /** A string is parsed where it lies, indentation and all, so that its offsets are the file's. */
  private embedded(event: ScalarEvent, value: string): ParsedFile | undefined {
    const written = this.text.slice(event.valueStart, event.valueEnd);
    const isVerbatim = written === value || (event.style === SCALAR_STYLE.FOLDED_BLOCK && !value.includes('#'));
    const isReadable = event.style === SCALAR_STYLE.LITERAL_BLOCK || (isVerbatim && /^\s*[[{]/.test(value));
    if (!isReadable || this.depth === EMBEDDING_DEPTH) return undefined;
    const indentedMarker = new RegExp(String.raw`^( {${Math.max(event.indent, 0)}})(---|\.\.\.)(?=\s|$)`, 'gm');
    try {
      const text = written.replace(indentedMarker, '$2$1');
      const inner = new TreeBuilder(text, this.base + event.valueStart, this.depth + 1).build();
      return inner.documents.some((root) => root.kind !== 'scalar') ? inner : undefined;
    } catch (error) {
      if (error instanceof InputError) return undefined;
      throw error;
    }
  }

  private collection(event: MappingEvent | SequenceEvent): Collection {
    const kind = event.type === EVENT_ID.MAPPING ? 'mapping' : 'sequence';
    const isFlow = event.style === COLLECTION_STYLE.FLOW;
    // The pair in `[a: b]` is a mapping without braces.
    const hasBrackets = isFlow && this.text[event.start] === (kind === 'mapping' ? '{' : '[');
    const collection: Collection = { kind, isFlow, members: [], end: 0, holdsKey: false };
    this.cursor = event.start + (hasBrackets ? 1 : 0);
    while (!this.isAtEnd()) {
      const member = this.member(collection);
      collection.members.push(member);
      collection.holdsKey ||= member.value.holdsKey || !!member.key?.holdsKey;
      if (hasBrackets) this.skipPast(',');
    }
    this.next++;
    if (hasBrackets) this.skipPast(kind === 'mapping' ? '}' : ']');
    collection.end = this.base + this.cursor;
    return collection;
  }

  private member(parent: Collection): Member {
    const start = this.base + skipBlanks(this.text, this.cursor);
    let key: Scalar | Alias | undefined;
    if (parent.kind === 'mapping') {
      const node = this.node();
      // This is how `{{ .Values.name }}` parses.
      if (resolve(node).kind !== 'scalar') this.fail('has a list or a mapping as a key. Quote it.');
      key = node as Scalar | Alias;
      this.skipPast(':');
    } else if (!parent.isFlow) this.skipPast('-');
    const value = this.node();
    return { parent, start, end: value.end, key, value };
  }
}

/** Joining files with `cat` leaves a byte-order mark at the start of a later line. */
const BEFORE_LATER_MARK = /(?<=\n)(?=\ufeff)/;

/** Throws an `InputError` for what is not YAML or JSON, or is past the limits. */
export function parseFile(text: string): ParsedFile {
  const pieces = text.split(BEFORE_LATER_MARK).flatMap(splitJsonValues);
  let base = 0;
  const parts = pieces.map((part) => {
    try {
      return new TreeBuilder(part, base, 0).build();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const linesBefore = lineFinder(text)(base) - 1;
      throw new InputError(error.problems.map((it) => ({ ...it, line: it.line && it.line + linesBefore })));
    } finally {
      base += part.length;
    }
  });
  return { documents: parts.flatMap((part) => part.documents), mentions: parts.flatMap((part) => part.mentions) };
}
