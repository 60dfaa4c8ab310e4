import { type Event, EVENT_ID, getScalarValue } from 'js-yaml';
import type { Path } from '../json';

/** Where a value was written. For a value in a mapping, that is where its key is. */
export interface Position {
  offset: number;
  /** A scalar as it was typed, before YAML made a number or a boolean of it. */
  text?: string;
  children?: Map<string | number, Position>;
}

interface OpenCollection {
  position: Position;
  isMapping: boolean;
  key?: Position;
}

/** One tree for each document. */
export function positionsOf(events: readonly Event[], source: string): Position[] {
  const documents: Position[] = [];
  const anchors = new Map<string, Position>();
  const open: OpenCollection[] = [];

  const attach = (position: Position): void => {
    const parent = open.at(-1);
    const siblings = parent?.position.children;
    if (!parent || !siblings) documents.push(position);
    else if (!parent.isMapping) siblings.set(siblings.size, position);
    else if (!parent.key) parent.key = position;
    else {
      siblings.set(parent.key.text ?? '', { ...position, offset: parent.key.offset });
      parent.key = undefined;
    }
  };

  for (const event of events) {
    if (event.type === EVENT_ID.DOCUMENT) continue;
    if (event.type === EVENT_ID.POP) {
      open.pop();
      continue;
    }
    const anchor = event.anchorStart >= 0 ? source.slice(event.anchorStart, event.anchorEnd) : undefined;
    if (event.type === EVENT_ID.ALIAS) {
      attach({ ...anchors.get(anchor ?? ''), offset: event.anchorStart });
      continue;
    }
    const position: Position =
      event.type === EVENT_ID.SCALAR
        ? {
            offset: event.valueStart < 0 ? (open.at(-1)?.position.offset ?? 0) : event.valueStart,
            text: getScalarValue(source, event),
          }
        : { offset: event.start, children: new Map() };
    if (anchor !== undefined) anchors.set(anchor, position);
    attach(position);
    if (position.children) open.push({ position, isMapping: event.type === EVENT_ID.MAPPING });
  }
  return documents;
}

function childOf({ children }: Position, key: string | number): Position | undefined {
  const own = children?.get(key);
  const merged = children?.get('<<');
  if (own || !merged) return own;
  const bases = merged.children?.has(0) ? [...merged.children.values()] : [merged];
  return bases.map((base) => childOf(base, key)).find(Boolean);
}

/** The position of the value at a path or, where nothing was written there, the offset of its nearest parent. */
export function positionAt(root: Position, path: Path): Position {
  let position = root;
  for (const key of path) {
    const child = childOf(position, key);
    if (!child) return { offset: position.offset };
    position = child;
  }
  return position;
}

/** Returns a function from an offset in the text to its line, counted from 1. */
export function lineFinder(text: string): (offset: number) => number {
  const starts = [0];
  for (const match of text.matchAll(/\r\n?|\n/g)) starts.push(match.index + match[0].length);
  return (offset) => {
    let [low, high] = [1, starts.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  };
}
