import { refuse } from '../../kube/problems';
import { CONTROL_PLANE_KEY, LEGACY_ROLE_KEY } from '../../kube/well-known';
import { LIMITS, TOO_MANY_ALIASES } from '../../manifests/limits';
import { type Operation, readPatch, writes } from './json-patch';
import { type Collection, fieldsOf, type Member, type Node, type Scalar, scalarOf, textOf } from '../../manifests/tree';
import type { ParsedFile } from './parse';
import * as places from './places';
import type { Place } from './places';
import {
  type Decision,
  decideLabel,
  decideRequirements,
  decideTolerations,
  findRepeatedTerms,
  leave,
  looksLikeToleration,
  readEntry,
} from './rules';

/** One meaning of a scalar that holds the old key. Through aliases it can have several. */
export interface Use {
  mention: Scalar;
  decision: Decision;
  place: Place;
  /** What a twin copies, or a removal takes out. */
  member?: Member;
  /** Where that member is an operation of a JSON patch. */
  operation?: Operation;
}

/** A list's item, or the value that a patch adds to a list. */
interface Item {
  value: Node;
  place: Place;
  member: Member;
  operation?: Operation;
}

const MOVE_SELECTOR: Decision = { action: 'rename', subject: 'selector' };
const DROP_SELECTOR: Decision = { action: 'remove', subject: 'selector' };

class UseFinder {
  readonly uses: Use[] = [];
  private aliasedVisits = 0;

  constructor(
    private readonly file: ParsedFile,
    private readonly dropLegacy: boolean,
  ) {}

  /** `decided` is a scalar inside the node whose use is already recorded. */
  visit(node: Node, place: Place, decided?: Scalar): void {
    if (!this.file.holders.has(node) || node === decided) return;
    // The parser's limit is for each embedded text alone.
    if (place.isThroughAlias && ++this.aliasedVisits > LIMITS.aliasedValues) {
      refuse('over-limit', TOO_MANY_ALIASES);
    }
    if (node.kind === 'alias') return this.visit(node.target, { ...place, isThroughAlias: true }, decided);
    if (node.kind === 'scalar') return this.scalar(node, place);
    const inside = node.aliases ? { ...place, isShared: true } : place;
    if (node.kind === 'mapping') return this.mapping(node, inside, decided);
    const operations = readPatch(node);
    return operations ? this.patch(operations, inside) : this.list(node, inside);
  }

  private record(use: Use): void {
    const { decision, place } = use;
    const shifts = decision.action === 'twin' || decision.action === 'remove';
    if (place.frozen && decision.action !== 'keep') use.decision = leave(place.frozen);
    else if (shifts && place.isIndexed) use.decision = leave('indexed');
    this.uses.push(use);
  }

  private scalar(mention: Scalar, place: Place): void {
    const embedded = this.file.embedded.get(mention);
    if (embedded) return embedded.forEach((root) => this.visit(root, place));
    const moves = mention.text === LEGACY_ROLE_KEY && places.isPresetKey(place);
    this.record({ mention, place, decision: moves ? MOVE_SELECTOR : leave(places.reasonAt(place)) });
  }

  private mapping(mapping: Collection, place: Place, decided?: Scalar): void {
    const fields = fieldsOf(mapping);
    for (const [name, member] of fields) {
      const here = member.parent === mapping ? place : { ...place, isThroughAlias: true };
      const mention = scalarOf(member.key);
      if (mention && name === LEGACY_ROLE_KEY && places.isNodeSelector(place)) {
        this.record({ mention, member, place: here, decision: decideLabel(member, mapping, !!place.isInPodSpec) });
      } else if (member.key) this.visit(member.key, here);
      if (this.file.holders.has(member.value)) this.visit(member.value, places.enter(here, name, fields), decided);
    }
  }

  private list({ members }: Collection, place: Place): void {
    const repeated = places.isTerms(place) ? findRepeatedTerms(members, this.file.holders) : undefined;
    const items: Item[] = [];
    for (const member of members) {
      const before = this.uses.length;
      if (repeated?.has(member)) {
        this.visit(member.value, place);
        for (const use of this.uses.splice(before)) this.record({ ...use, member, decision: DROP_SELECTOR });
      } else items.push({ member, place, value: member.value });
    }
    this.items(items, place);
  }

  /** The items of one list, which are judged together. */
  private items(items: readonly Item[], list: Place): void {
    const entries = items.map(({ value }) => readEntry(value));
    let decisions: (Decision | undefined)[] = [];
    if (places.isNodeRequirements(list)) decisions = decideRequirements(entries);
    else if (places.isTolerations(list) || (places.reasonAt(list) === 'unknown' && entries.some(looksLikeToleration))) {
      decisions = decideTolerations(entries, this.dropLegacy);
    }
    items.forEach(({ value, place, member, operation }, index) => {
      let decision = decisions[index];
      const mention = decision && scalarOf(fieldsOf(value).get('key')?.value);
      // Without its `replace`, the item that it overwrites would come back.
      if (decision?.action === 'remove' && operation?.op.text === 'replace') {
        decision = { ...decision, action: 'rename' };
      }
      if (decision && mention) this.record({ mention, decision, place, member, operation });
      this.visit(value, place, mention);
    });
  }

  private patch(operations: readonly Operation[], outside: Place): void {
    const lists = new Map<string, { place: Place; items: Item[] }>();
    const newLabels = new Map(
      operations.filter((it) => writes(it) && it.names.at(-1) === CONTROL_PLANE_KEY).map((it) => [it.parent, it.value]),
    );
    for (const operation of operations) {
      const { member, value, names, parent } = operation;
      const frozen = outside.frozen ?? (writes(operation) ? undefined : 'base');
      const place = { ...outside, names, frozen, isBuiltIn: true, isIndexed: operation.isIndexedLater };
      if (this.file.holders.has(operation.path)) this.pointer(operation, place, newLabels.get(parent));
      const from = fieldsOf(member.value).get('from');
      if (from) this.visit(from.value, place);
      if (!value) continue;
      if (operation.isOnItem && writes(operation)) {
        const list = lists.get(parent) ?? { place, items: [] };
        list.items.push({ value, place, member, operation });
        lists.set(parent, list);
      } else this.visit(value, place);
    }
    for (const { items, place } of lists.values()) this.items(items, place);
  }

  /** A path with the old key in it. `twin` is the value that the same patch gives to the new key. */
  private pointer({ member, op, path, value, names }: Operation, at: Place, twin: Node | undefined): void {
    const place = { ...at, names: names.slice(0, -1) };
    let decision = twin ? DROP_SELECTOR : MOVE_SELECTOR;
    if (names.at(-1) !== LEGACY_ROLE_KEY || !places.isNodeSelector(place)) decision = leave(places.reasonAt(place));
    else if (op.text !== 'add') decision = leave('base');
    else if (twin && textOf(twin) !== textOf(value)) decision = leave('contradiction');
    this.record({ mention: path, decision, place, member });
  }
}

/** Walks the documents as Kubernetes would read them, aliases followed, and judges each use of the old key. */
export function findUses(file: ParsedFile, dropLegacy: boolean): Use[] {
  const finder = new UseFinder(file, dropLegacy);
  for (const root of file.documents) finder.visit(root, { names: [] });
  return finder.uses;
}
