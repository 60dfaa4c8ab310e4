import { isDeepStrictEqual } from 'node:util';
import { isRecord, valueAt } from '../kube/json';
import { attempt, mapProblems, mapTogether, refuse } from '../kube/problems';
import { toYamlDocument } from '../kube/yaml/write';
import { buildTrees } from './build-tree';
import { readDocuments } from './documents';
import { exactJson } from './exact-json';
import { applySplices, inOrder, insertion, type Splice, spliceMembers } from './splices';
import {
  beginsLine,
  endOfLine,
  lineFinder,
  newLineAt,
  skipSpaces,
  skipSpacesBack,
  skipWhitespaceBack,
  type Source,
  startOfLine,
} from './text';
import { type Collection, fieldsOf, type Member, nameOf, type Node } from './tree';

/** The value that a part of the text has, and the one that it should have. */
export interface Change {
  was: unknown;
  now: unknown;
}

/** Written, but not in effect: the value of a `<<` key, or of a key that is repeated later. */
const NOT_IN_EFFECT: Change = { was: undefined, now: undefined };

const changeAt = ({ was, now }: Change, key: string | number): Change => ({
  was: valueAt(was, [key]),
  now: valueAt(now, [key]),
});

/** Whether every member stays, so that a collection can be edited instead of replaced. */
function onlyGrows({ was, now }: Change): boolean {
  if (Array.isArray(was)) return Array.isArray(now) && now.length >= was.length;
  return was === now || (isRecord(was) && isRecord(now) && Object.keys(was).every((key) => Object.hasOwn(now, key)));
}

/** A list or a mapping in block style, on lines that each start with `newLine`, other than the first. */
function inBlockStyle(value: object, newLine: string): string {
  // A block of text could swallow the blank lines and comments that follow it.
  if (!exactJson(value).includes('\\n')) return toYamlDocument(value).trimEnd().replaceAll('\n', newLine);
  return Object.entries(value)
    .map(([key, member]) => `${Array.isArray(value) ? '-' : `${exactJson(key)}:`} ${exactJson(member)}`)
    .join(newLine);
}

/** Works out the least that must be written to make a document mean a new value. */
class ValueWriter {
  readonly splices: Splice[] = [];
  private readonly anchored = new Map<Node, Change>();

  constructor(private readonly text: string) {}

  update(node: Node, change: Change, holder?: Member): void {
    if (node.kind === 'alias') {
      // A change to an anchor's value must not reach the other places that use it, so those are written out.
      const anchor = this.anchored.get(node.target);
      const wanted = change.now === undefined ? anchor?.was : change.now;
      const given = anchor?.now === undefined ? change.was : anchor.now;
      if (!isDeepStrictEqual(wanted, given)) this.replace(node, wanted, holder);
      return;
    }
    if (node.aliases) this.anchored.set(node, change);
    if (node.kind === 'scalar' || node.members.length === 0 || !onlyGrows(change)) {
      if (!isDeepStrictEqual(change.was, change.now)) this.replace(node, change.now, holder);
    } else if (node.kind === 'mapping') this.updateMapping(node, change);
    else {
      node.members.forEach((item, index) => this.update(item.value, changeAt(change, index), item));
      if (Array.isArray(change.now)) this.append(node, change.now.slice(node.members.length));
    }
  }

  private updateMapping(mapping: Collection, change: Change): void {
    const fields = fieldsOf(mapping);
    for (const member of mapping.members) {
      const [name, winner] = [nameOf(member), fields.get(nameOf(member))];
      const own = changeAt(change, name);
      if (winner && winner.parent !== mapping && !isDeepStrictEqual(own.was, own.now)) {
        const message = `kubectl lets the << below this line replace ${name}, and other tools do not. Move the << above it.`;
        refuse('ambiguous-merge', message, { line: lineFinder(this.text)(member.start) });
      }
      this.update(member.value, winner === member ? own : NOT_IN_EFFECT, member);
    }
    if (change.was === change.now || !isRecord(change.now)) return;
    const added = Object.entries(change.now).filter(
      ([name, value]) => fields.get(name)?.parent !== mapping && !isDeepStrictEqual(value, valueAt(change.was, [name])),
    );
    this.append(mapping, Object.fromEntries(added));
  }

  private append(collection: Collection, added: object): void {
    if (Object.keys(added).length === 0) return;
    const textAfter = (last: Member): string =>
      collection.isFlow ? this.inFlowStyle(added, last) : inBlockStyle(added, newLineAt(this.text, last.start));
    this.splices.push(...spliceMembers(this.text, collection, (it, last) => (it === last ? [textAfter(last)] : [])));
  }

  /** Members as JSON, without their brackets, laid out like the one before them. */
  private inFlowStyle(added: object, { start, parent }: Member): string {
    if (!beginsLine(this.text, start)) return exactJson(added).slice(1, -1);
    const outerLine = startOfLine(this.text, parent.start);
    const outerIndent = skipSpaces(this.text, outerLine) - outerLine;
    const step = this.text.slice(skipSpacesBack(this.text, start) + outerIndent, start) || '  ';
    const lines = exactJson(added, step).split('\n').slice(1, -1);
    return lines.map((line) => line.slice(step.length)).join(newLineAt(this.text, start));
  }

  private replace(node: Node, value: unknown, holder?: Member): void {
    const { start, end } = node;
    const isInFlow = holder?.parent.isFlow;
    const isBlockNode = (node.kind === 'mapping' || node.kind === 'sequence') && !node.isFlow;
    if (isInFlow || typeof value !== 'object' || value === null || Object.keys(value).length === 0) {
      const json = exactJson(value);
      const text = isInFlow || json.includes('\\') ? json : toYamlDocument(value).trimEnd();
      this.splices.push({ start, end, text: start === end ? ` ${text}` : text });
    } else if (!holder?.key || isBlockNode) {
      this.splices.push({ start, end, text: inBlockStyle(value, newLineAt(this.text, start)) });
    } else {
      // `key: [] # why` becomes `key: # why`, with the value on the lines below.
      const newLine = `${newLineAt(this.text, holder.start)}  `;
      this.splices.push({ start: skipWhitespaceBack(this.text, start), end, text: '' });
      this.splices.push(insertion(endOfLine(this.text, end), newLine + inBlockStyle(value, newLine)));
    }
  }
}

/** The text with the least change that gives each document its new value. The result is read back to make sure. */
export function writeValues(source: Source, changes: readonly Change[]): string {
  if (changes.every(({ was, now }) => was === now)) return source.text;
  const writer = new ValueWriter(source.text);
  const writeAll = (): unknown =>
    mapTogether(buildTrees(source), (root, index) => {
      const change = changes[index];
      if (change && change.was !== change.now) writer.update(root, change);
    });
  mapProblems(writeAll, (problem) => ({ ...problem, file: source.name }));

  const text = applySplices(source.text, inOrder(writer.splices));
  const readBack = attempt(() => readDocuments({ ...source, text }).map(({ value }) => value)).value;
  if (
    !isDeepStrictEqual(
      readBack,
      changes.map(({ now }) => now),
    )
  ) {
    const message =
      'cannot be edited without changing its meaning. Write its pod specs without tags, "?" keys or anchors.';
    refuse('not-editable', message, { file: source.name });
  }
  return text;
}
