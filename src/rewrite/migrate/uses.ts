import { refuse } from '../../kube/problems';
import { CONTROL_PLANE_KEY, LEGACY_ROLE_KEY } from '../../kube/well-known';
import { LIMITS, TOO_MANY_ALIASES } from '../../manifests/limits';
import { type Operation, readPatch, writes } from './json-patch';
import { type Collection, fieldsOf, type Member, type Node, type Scalar, scalarOf, textOf } from '../../manifests/tree';
import type { ParsedFile } from './parse';
import * as contexts from './contexts';
import type { Context } from './contexts';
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
  context: Context;
  /** What a twin copies, or a removal takes out. */
  member?: Member;
  /** Where that member is an operation of a JSON patch. */
  operation?: Operation;
}

/** A list's item, or the value that a patch adds to a list. */
interface Item {
  value: Node;
  context: Context;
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
  visit(node: Node, context: Context, decided?: Scalar): void {
    if (!this.file.holders.has(node) || node === decided) return;
    // The parser's limit is for each embedded text alone.
    if (context.isThroughAlias && ++this.aliasedVisits > LIMITS.aliasedValues) {
      refuse('over-limit', TOO_MANY_ALIASES);
    }
    if (node.kind === 'alias') return this.visit(node.target, { ...context, isThroughAlias: true }, decided);
    if (node.kind === 'scalar') return this.scalar(node, context);
    const inside = node.aliases ? { ...context, isShared: true } : context;
    if (node.kind === 'mapping') return this.mapping(node, inside, decided);
    const operations = readPatch(node);
    return operations ? this.patch(operations, inside) : this.list(node, inside);
  }

  private record(use: Use): void {
    const { decision, context } = use;
    const shifts = decision.action === 'twin' || decision.action === 'remove';
    if (context.readOnlyReason && decision.action !== 'keep') use.decision = leave(context.readOnlyReason);
    else if (shifts && context.isIndexed) use.decision = leave('indexed');
    this.uses.push(use);
  }

  private scalar(mention: Scalar, context: Context): void {
    const embedded = this.file.embedded.get(mention);
    if (embedded) return embedded.forEach((root) => this.visit(root, context));
    const moves = mention.text === LEGACY_ROLE_KEY && contexts.isPresetKey(context);
    this.record({ mention, context, decision: moves ? MOVE_SELECTOR : leave(contexts.reasonAt(context)) });
  }

  private mapping(mapping: Collection, context: Context, decided?: Scalar): void {
    const fields = fieldsOf(mapping);
    for (const [name, member] of fields) {
      const here = member.parent === mapping ? context : { ...context, isThroughAlias: true };
      const mention = scalarOf(member.key);
      if (mention && name === LEGACY_ROLE_KEY && contexts.isNodeSelector(context)) {
        this.record({ mention, member, context: here, decision: decideLabel(member, mapping, !!context.isInPodSpec) });
      } else if (member.key) this.visit(member.key, here);
      if (this.file.holders.has(member.value)) this.visit(member.value, contexts.enter(here, name, fields), decided);
    }
  }

  private list({ members }: Collection, context: Context): void {
    const repeated = contexts.isTerms(context) ? findRepeatedTerms(members, this.file.holders) : undefined;
    const items: Item[] = [];
    for (const member of members) {
      const before = this.uses.length;
      if (repeated?.has(member)) {
        this.visit(member.value, context);
        for (const use of this.uses.splice(before)) this.record({ ...use, member, decision: DROP_SELECTOR });
      } else items.push({ member, context, value: member.value });
    }
    this.items(items, context);
  }

  /** The items of one list, which are judged together. */
  private items(items: readonly Item[], list: Context): void {
    const entries = items.map(({ value }) => readEntry(value));
    let decisions: (Decision | undefined)[] = [];
    if (contexts.isNodeRequirements(list)) decisions = decideRequirements(entries);
    else if (
      contexts.isTolerations(list) ||
      (contexts.reasonAt(list) === 'unknown' && entries.some(looksLikeToleration))
    ) {
      decisions = decideTolerations(entries, this.dropLegacy);
    }
    items.forEach(({ value, context, member, operation }, index) => {
      let decision = decisions[index];
      const mention = decision && scalarOf(fieldsOf(value).get('key')?.value);
      // Without its `replace`, the item that it overwrites would come back.
      if (decision?.action === 'remove' && operation?.op.text === 'replace') {
        decision = { ...decision, action: 'rename' };
      }
      if (decision && mention) this.record({ mention, decision, context, member, operation });
      this.visit(value, context, mention);
    });
  }

  private patch(operations: readonly Operation[], outside: Context): void {
    const lists = new Map<string, { context: Context; items: Item[] }>();
    const newLabels = new Map(
      operations.filter((it) => writes(it) && it.names.at(-1) === CONTROL_PLANE_KEY).map((it) => [it.parent, it.value]),
    );
    for (const operation of operations) {
      const { member, value, names, parent } = operation;
      const readOnlyReason = outside.readOnlyReason ?? (writes(operation) ? undefined : 'base');
      const context = { ...outside, names, readOnlyReason, isBuiltIn: true, isIndexed: operation.isIndexedLater };
      if (this.file.holders.has(operation.path)) this.pointer(operation, context, newLabels.get(parent));
      const from = fieldsOf(member.value).get('from');
      if (from) this.visit(from.value, context);
      if (!value) continue;
      if (operation.isOnItem && writes(operation)) {
        const list = lists.get(parent) ?? { context, items: [] };
        list.items.push({ value, context, member, operation });
        lists.set(parent, list);
      } else this.visit(value, context);
    }
    for (const { items, context } of lists.values()) this.items(items, context);
  }

  /** A path with the old key in it. `twin` is the value that the same patch gives to the new key. */
  private pointer({ member, op, path, value, names }: Operation, at: Context, twin: Node | undefined): void {
    const context = { ...at, names: names.slice(0, -1) };
    let decision = twin ? DROP_SELECTOR : MOVE_SELECTOR;
    if (names.at(-1) !== LEGACY_ROLE_KEY || !contexts.isNodeSelector(context))
      decision = leave(contexts.reasonAt(context));
    else if (op.text !== 'add') decision = leave('base');
    else if (twin && textOf(twin) !== textOf(value)) decision = leave('contradiction');
    this.record({ mention: path, decision, context, member });
  }
}

/** Walks the documents as Kubernetes would read them, aliases followed, and judges each use of the old key. */
export function findUses(file: ParsedFile, dropLegacy: boolean): Use[] {
  const finder = new UseFinder(file, dropLegacy);
  for (const root of file.documents) finder.visit(root, { names: [] });
  return finder.uses;
}
