import { isDeepStrictEqual } from 'node:util';
import { isRecord, valueAt } from '../../kube/json';
import { toYamlDocument } from '../../kube/yaml/write';
import { endOfLine, insertion, type Splice } from '../text';
import { exactJson } from './exact';
import type { Node } from './tree';

/** What holds a value: the column of a block map's keys, a block list, or a flow collection. */
type Holder = number | 'list' | 'flow';

const COMMENT_LINE = /\r?\n( *)#[^\r\n]*/y;

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

function lastLeaf(node: Node): Node {
  const last = node.children.at(-1);
  return last ? lastLeaf(last) : node;
}

/** Works out the least that must be written to make a document mean a new value. */
class Splicer {
  readonly splices: Splice[] = [];
  private readonly meanings = new Map<Node, { was: unknown; now: unknown }>();
  private readonly newline: string;

  constructor(
    private readonly text: string,
    root: Node,
  ) {
    this.newline = text.startsWith('\r\n', endOfLine(text, root.start)) ? '\r\n' : '\n';
  }

  /** `was` and `now` are undefined for what is written but not in effect, such as the value of a `<<` key. */
  update(node: Node, was: unknown, now: unknown, holder: Holder): void {
    if (node.target) {
      // A change to an anchor's value must not reach the other places that use it, so those are written out.
      const anchor = this.meanings.get(node.target);
      const wanted = now === undefined ? anchor?.was : now;
      const given = anchor?.now === undefined ? was : anchor.now;
      if (!isDeepStrictEqual(wanted, given)) this.replace(node, wanted, holder);
      return;
    }
    this.meanings.set(node, { was, now });
    const isSame = was === now;
    if (node.type === 'map' && node.children.length > 0 && (isSame || keepsKeys(was, now))) {
      this.updateMap(node, was, now);
    } else if (node.type === 'list' && node.children.length > 0 && (isSame || keepsItems(was, now))) {
      const inner = node.isFlow ? 'flow' : 'list';
      node.children.forEach((item, index) => this.update(item, valueAt(was, [index]), valueAt(now, [index]), inner));
      if (Array.isArray(now)) this.append(node, now.slice(node.children.length));
    } else if (!isDeepStrictEqual(was, now)) {
      this.replace(node, now, holder);
    }
  }

  private updateMap(node: Node, was: unknown, now: unknown): void {
    const holder = node.isFlow ? 'flow' : this.column(node.start);
    const keyOf = (index: number): string => (node.children[index]?.target ?? node.children[index])?.text ?? '';
    const lastIndexes = new Map<string, number>();
    for (let index = 1; index < node.children.length; index += 2) lastIndexes.set(keyOf(index - 1), index);
    node.children.forEach((child, index) => {
      if (index % 2 === 0) return;
      const key = [keyOf(index - 1)] as const;
      if (lastIndexes.get(key[0]) === index) this.update(child, valueAt(was, key), valueAt(now, key), holder);
      else this.update(child, undefined, undefined, holder);
    });
    if (was === now || !isRecord(now)) return;
    const added = Object.entries(now).filter(
      ([key, value]) => !lastIndexes.has(key) && !isDeepStrictEqual(value, valueAt(was, [key])),
    );
    this.append(node, Object.fromEntries(added));
  }

  private append(node: Node, added: object): void {
    if (Object.keys(added).length === 0) return;
    if (node.isFlow) return this.appendInFlow(node, added);
    const column = this.column(node.start);
    const block = this.block(added, column);
    let end = endOfLine(this.text, node.end);
    if (end === this.text.length && node.type === 'map' && lastLeaf(node).type === 'block-scalar') {
      // A line break after the file's last block of text would become part of that text.
      return this.insert(node.start, block + this.lineAt(column));
    }
    // Comments that are indented further belong to the last entry.
    for (let line; (line = matchAt(COMMENT_LINE, this.text, end)) && (line[1] ?? '').length > column;) {
      end += line[0].length;
    }
    this.insert(end, this.lineAt(column) + block);
  }

  private appendInFlow(node: Node, added: object): void {
    const [first = node, last = node] = [node.children[0], node.children.at(-1)];
    const comma = last.start === last.end ? ' ,' : ',';
    if (!this.text.slice(node.start, first.start).includes('\n'))
      return this.insert(last.end, `${comma} ${exactJson(added).slice(1, -1)}`);
    const margin = this.margin(first.start);
    const step = margin.slice(this.margin(node.start).length) || '  ';
    const lines = exactJson(added, step).split('\n').slice(1, -1);
    this.insert(
      last.end,
      comma +
        lines.map((line) => this.newline + line.replace(/^\s*/, (own) => margin + own.slice(step.length))).join(''),
    );
  }

  private replace(node: Node, value: unknown, holder: Holder): void {
    const { start, end } = node;
    const isCollection = typeof value === 'object' && value !== null && Object.keys(value).length > 0;
    const isBlockNode = node.children.length > 0 && !node.isFlow;
    if (holder === 'flow' || !isCollection) {
      const json = exactJson(value);
      const text = holder === 'flow' || json.includes('\\') ? json : toYamlDocument(value).trimEnd();
      this.splices.push({ start, end, text: start === end ? ` ${text}` : text });
    } else if (holder === 'list' || isBlockNode) {
      this.splices.push({ start, end, text: this.block(value, this.column(start)) });
    } else {
      // `key: [] # why` becomes `key: # why`, with the value on the lines below.
      let gap = start;
      while (/\s/.test(this.text.charAt(gap - 1))) gap--;
      this.splices.push({ start: gap, end, text: '' });
      this.insert(endOfLine(this.text, end), this.lineAt(holder + 2) + this.block(value, holder + 2));
    }
  }

  private insert(offset: number, text: string): void {
    this.splices.push(insertion(offset, text));
  }

  private block(value: unknown, column: number): string {
    const json = exactJson(value);
    // A block of text could swallow the blank lines and comments that follow it.
    if (json.includes('\\n')) {
      const entries = Object.entries(value as object).map(
        ([key, member]) => `${Array.isArray(value) ? '-' : `${exactJson(key)}:`} ${exactJson(member)}`,
      );
      return entries.join(this.lineAt(column));
    }
    return toYamlDocument(value).trimEnd().replaceAll('\n', this.lineAt(column));
  }

  private lineAt(column: number): string {
    return this.newline + ' '.repeat(column);
  }

  private column(offset: number): number {
    return offset === 0 ? 0 : offset - this.text.lastIndexOf('\n', offset - 1) - 1;
  }

  private margin(offset: number): string {
    return matchAt(/[ \t]*/y, this.text, offset - this.column(offset))?.[0] ?? '';
  }
}

const keepsKeys = (was: unknown, now: unknown): boolean =>
  isRecord(was) && isRecord(now) && Object.keys(was).every((key) => Object.hasOwn(now, key));

const keepsItems = (was: unknown, now: unknown): boolean =>
  Array.isArray(was) && Array.isArray(now) && now.length >= was.length;

/** The changes to a document's text that turn the value it had into the one it should have. */
export function splicesFor(text: string, root: Node, was: unknown, now: unknown): Splice[] {
  const splicer = new Splicer(text, root);
  splicer.update(root, was, now, 'list');
  return splicer.splices;
}
