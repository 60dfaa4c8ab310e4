import { CONTROL_PLANE_KEY, LEGACY_ROLE_KEY } from '../../kube/well-known';
import type { Reason } from './advice';
import { fieldsOf, itemsOf, type Member, type Node, resolve, scalarOf, textOf } from '../../manifests/tree';

export type Subject = 'toleration' | 'selector' | 'exclusion';

/** What becomes of one use of the old key. `keep` is for one that has its twin already. */
export type Decision =
  { action: 'twin' | 'rename' | 'remove' | 'keep'; subject: Subject } | { action: 'leave'; reason: Reason };

export const leave = (reason: Reason): Decision => ({ action: 'leave', reason });

/** A toleration or a selector's requirement. */
interface Entry {
  key?: string;
  /** In lower case. */
  operator: string;
  effect: string;
  value: string;
  values: string[];
}

export function readEntry(node: Node): Entry {
  const fields = fieldsOf(node);
  const text = (name: string): string | undefined => textOf(fields.get(name)?.value);
  return {
    key: text('key'),
    operator: text('operator')?.toLowerCase() ?? '',
    effect: text('effect') ?? '',
    value: text('value') ?? '',
    values: [...new Set(itemsOf(fields.get('values')?.value).map((item) => textOf(item.value) ?? ''))].sort(),
  };
}

/** Taints have no operator, and requirements have neither an effect nor `Equal`. */
export function looksLikeToleration({ operator, effect }: Entry): boolean {
  return operator === 'equal' || (operator === 'exists' && effect !== '');
}

const reachOf = ({ operator, value, effect }: Entry): string =>
  JSON.stringify([operator || 'equal', operator === 'exists' ? '' : value, effect]);

/** A decision for each entry of a list that has the old key. */
export function decideTolerations(entries: readonly Entry[], dropLegacy: boolean): (Decision | undefined)[] {
  const tolerated = new Set(entries.filter(({ key }) => key === CONTROL_PLANE_KEY).map(reachOf));
  return entries.map((entry) => {
    if (entry.key !== LEGACY_ROLE_KEY) return undefined;
    const asWide = [entry, { ...entry, operator: 'exists' }].flatMap((it) => [it, { ...it, effect: '' }]);
    const hasTwin = asWide.some((it) => tolerated.has(reachOf(it)));
    tolerated.add(reachOf(entry));
    if (dropLegacy) return { action: hasTwin ? 'remove' : 'rename', subject: 'toleration' };
    return { action: hasTwin ? 'keep' : 'twin', subject: 'toleration' };
  });
}

const selects = ({ operator }: Entry): boolean => operator === 'exists' || operator === 'in';
const excludes = ({ operator }: Entry): boolean => operator === 'doesnotexist' || operator === 'notin';
const testOf = ({ operator, values }: Entry): string => JSON.stringify([operator, values]);
const hasRoleKey = ({ key }: Entry): boolean => key === LEGACY_ROLE_KEY || key === CONTROL_PLANE_KEY;

/** Whether no node could meet the requirements if they were all about one key. */
function contradict(entries: readonly Entry[]): boolean {
  const having = (operator: string): Entry[] => entries.filter((entry) => entry.operator === operator);
  if (having('doesnotexist').length > 0) return entries.some(selects);
  const [first, ...others] = having('in').map(({ values }) => new Set(values));
  const barred = new Set(having('notin').flatMap(({ values }) => values));
  return !!first && ![...first].some((value) => !barred.has(value) && others.every((other) => other.has(value)));
}

/** A decision for each requirement of one term that has the old key. */
export function decideRequirements(entries: readonly Entry[]): (Decision | undefined)[] {
  const isContradictory = contradict(entries.filter(hasRoleKey));
  const required = new Set(entries.filter(({ key }) => key === CONTROL_PLANE_KEY).map(testOf));
  return entries.map((entry) => {
    if (entry.key !== LEGACY_ROLE_KEY) return undefined;
    if (!selects(entry) && !excludes(entry)) return leave('operator');
    if (isContradictory) return leave('contradiction');
    const hasTwin = required.has(testOf(entry));
    const isCovered = hasTwin || required.has(testOf({ ...entry, operator: 'doesnotexist', values: [] }));
    required.add(testOf(entry));
    if (selects(entry)) return { action: hasTwin ? 'remove' : 'rename', subject: 'selector' };
    return { action: isCovered ? 'keep' : 'twin', subject: 'exclusion' };
  });
}

/** The entry for the old key in a mapping of labels to select. */
export function decideLabel(entry: Member, selector: Node, isInPodSpec: boolean): Decision {
  const twin = fieldsOf(selector).get(CONTROL_PLANE_KEY);
  const value = resolve(entry.value);
  if (value.kind !== 'scalar') return leave('unknown');
  // In a patch or in Helm values, null deletes what a base has set.
  if (value.value === null && !(isInPodSpec && value.text === '')) {
    return twin ? { action: 'keep', subject: 'selector' } : leave('deletion');
  }
  if (twin && scalarOf(twin.value)?.text !== value.text) return leave('contradiction');
  // A merged entry is changed where it is written, so it goes only if its twin is there too.
  return { action: fieldsOf(entry.parent).has(CONTROL_PLANE_KEY) ? 'remove' : 'rename', subject: 'selector' };
}

/** The terms of a node affinity that would say the same as another once they had the new key. */
export function findRepeatedTerms(terms: readonly Member[], holders: ReadonlySet<Node>): Set<Member> {
  const read = terms.map((member) => {
    const outer = fieldsOf(member.value);
    const term = outer.has('preference') ? fieldsOf(outer.get('preference')?.value) : outer;
    const [labels = [], fields = []] = ['matchExpressions', 'matchFields'].map((name) =>
      itemsOf(term.get(name)?.value).map((item) => readEntry(item.value)),
    );
    const old = labels.filter(({ key }) => key === LEGACY_ROLE_KEY);
    const tests = [labels, fields].map((entries) =>
      [...new Set(entries.map((it) => (hasRoleKey(it) ? CONTROL_PLANE_KEY : it.key) + testOf(it)))].sort(),
    );
    const moves = old.length > 0 && old.every(selects) && !contradict(labels.filter(hasRoleKey));
    return { member, moves, meaning: JSON.stringify([textOf(outer.get('weight')?.value), tests]) };
  });
  const said = new Set(read.filter(({ member }) => !holders.has(member.value)).map(({ meaning }) => meaning));
  const repeated = new Set<Member>();
  for (const { member, meaning } of read.filter(({ moves }) => moves)) {
    if (said.has(meaning)) repeated.add(member);
    said.add(meaning);
  }
  return repeated;
}
