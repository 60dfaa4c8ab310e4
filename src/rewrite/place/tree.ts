import { COLLECTION_STYLE, type Event, EVENT_ID, getScalarValue, SCALAR_STYLE, type ScalarEvent } from 'js-yaml';

/** Where a value is written, without its anchor and tag. A missing value is the empty span after its `:` or `-`. */
export interface Node {
  type: 'scalar' | 'block-scalar' | 'alias' | 'map' | 'list';
  start: number;
  end: number;
  isFlow?: boolean;
  /** A scalar's text. */
  text?: string;
  /** What an alias stands for. */
  target?: Node;
  /** A list's items, or a map's keys and values in turn. */
  children: Node[];
}

const GAP = String.raw`(?:[\s,]|#[^\r\n]*(?![^\r\n]))*`;
const INDICATOR = new RegExp(`${GAP}[:-]`, 'y');
const CLOSING_BRACKET = new RegExp(`${GAP}[\\]}]`, 'y');

function after(pattern: RegExp, text: string, offset: number): number {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex : offset;
}

function scalarNode(event: ScalarEvent, text: string, cursor: number): Node {
  const { style, valueStart, valueEnd } = event;
  if (valueStart < 0) {
    const end = Math.max(after(INDICATOR, text, cursor), event.anchorEnd, event.tagEnd);
    return { type: 'scalar', start: end, end, children: [] };
  }
  const isBlock = style === SCALAR_STYLE.LITERAL_BLOCK || style === SCALAR_STYLE.FOLDED_BLOCK;
  const quote = isBlock || style === SCALAR_STYLE.PLAIN ? 0 : 1;
  return {
    type: isBlock ? 'block-scalar' : 'scalar',
    // A block's text starts on the line after its header.
    start: isBlock ? after(/(?:[^#|>]|#.*$)*/my, text, cursor) : valueStart - quote,
    end: isBlock ? valueEnd - (/\r?\n$/.exec(text.slice(valueEnd - 2, valueEnd))?.[0].length ?? 0) : valueEnd + quote,
    text: getScalarValue(text, event),
    children: [],
  };
}

/** One tree for each document. The parser does not say where collections and missing values end, so this does. */
export function treesOf(events: readonly Event[], text: string): Node[] {
  const documents: Node[] = [];
  const anchors = new Map<string, Node>();
  const open: Node[] = [];
  let cursor = 0;
  for (const event of events) {
    if (event.type === EVENT_ID.DOCUMENT) continue;
    if (event.type === EVENT_ID.POP) {
      const node = open.pop();
      // The pair in `[a: b]` is a map without braces.
      if (node?.isFlow && /[[{]/.test(text.charAt(node.start))) cursor = after(CLOSING_BRACKET, text, cursor);
      if (node) node.end = cursor;
      continue;
    }
    const anchor = text.slice(event.anchorStart, event.anchorEnd);
    const siblings = open.at(-1)?.children ?? documents;
    let node: Node;
    if (event.type === EVENT_ID.ALIAS) {
      const span = { start: event.anchorStart - 1, end: event.anchorEnd };
      node = { type: 'alias', ...span, target: anchors.get(anchor), children: [] };
    } else if (event.type === EVENT_ID.SCALAR) {
      node = scalarNode(event, text, cursor);
    } else {
      const isFlow = event.style === COLLECTION_STYLE.FLOW;
      const type = event.type === EVENT_ID.MAPPING ? 'map' : 'list';
      node = { type, start: event.start, end: event.start + (isFlow ? 1 : 0), isFlow, children: [] };
      open.push(node);
    }
    if (anchor && node.type !== 'alias') anchors.set(anchor, node);
    siblings.push(node);
    cursor = node.end;
  }
  return documents;
}
