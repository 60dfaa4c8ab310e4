import { type Event, EVENT_ID } from 'js-yaml';

export const MIB = 1024 * 1024;

export const LIMITS = {
  /** Just under the longest string that Node can hold. */
  jsonBytes: 500 * MIB,
  /** Parsing YAML takes many times the memory of its text. */
  yamlBytes: 128 * MIB,
  configBytes: 4 * MIB,
  depth: 100,
  /** Values that aliases add to one file, once expanded. */
  aliasedValues: 1_000_000,
};

/** A limit that was passed, and where in the text. */
export interface Excess {
  message: string;
  offset: number;
}

export const TOO_DEEP = `is nested more than ${LIMITS.depth} levels deep, which is the limit. Flatten it.`;

/** Counts what aliases stand for without expanding them. */
export function findAliasExcess(events: readonly Event[], text: string): Excess | undefined {
  const anchors = new Map<string, { size: number; depth: number; isOpen: boolean }>();
  const open: { size: number; depth: number; isOpen: boolean }[] = [];
  let aliased = 0;
  for (const event of events) {
    let finished;
    if (event.type === EVENT_ID.POP) {
      finished = open.pop();
    } else if (event.type === EVENT_ID.ALIAS) {
      const offset = event.anchorStart;
      finished = anchors.get(text.slice(offset, event.anchorEnd));
      if (!finished) continue;
      if (finished.isOpen) return { offset, message: 'has an alias inside its own anchor. Write the value out.' };
      if (open.length + finished.depth > LIMITS.depth) return { offset, message: TOO_DEEP };
      aliased += finished.size;
      if (aliased > LIMITS.aliasedValues) {
        const limit = LIMITS.aliasedValues.toLocaleString('en');
        return {
          offset,
          message: `has aliases that expand to more than ${limit} values, which is the limit. Use fewer.`,
        };
      }
    } else {
      const node = { size: 1, depth: 0, isOpen: true };
      if ('anchorStart' in event && event.anchorStart >= 0)
        anchors.set(text.slice(event.anchorStart, event.anchorEnd), node);
      if (event.type === EVENT_ID.SCALAR) finished = node;
      else open.push(node);
    }
    if (!finished) continue;
    finished.isOpen = false;
    const parent = open.at(-1);
    if (parent) {
      parent.size += finished.size;
      parent.depth = Math.max(parent.depth, finished.depth + 1);
    }
  }
  return undefined;
}

/** `JSON.parse` has no depth limit of its own, and what walks its result would run out of stack. */
export function findJsonDepthExcess(text: string): Excess | undefined {
  let depth = 0;
  let inString = false;
  for (let offset = 0; offset < text.length; offset++) {
    const character = text[offset];
    if (inString) {
      if (character === '\\') offset++;
      else if (character === '"') inString = false;
    } else if (character === '"') inString = true;
    else if (character === '}' || character === ']') depth--;
    else if ((character === '{' || character === '[') && ++depth > LIMITS.depth) return { offset, message: TOO_DEEP };
  }
  return undefined;
}
