import type { Problem } from '../kube/problems';
import { suggest } from '../schema/explain';
import type { Entry } from './input/inventory';
import { RULES } from './rules';
import { SHORT_KINDS } from './words';

export const IGNORE_ANNOTATION = 'kube-addons/ignore';

const RULE_IDS = RULES.map(({ id }) => id);
const ENTRY = /^([^:]*)(?::(?:([^/]+)\/(?:([^/]+)\/)?([^/]+)$|(.*)))?/;

/** A list as people type it: with commas or spaces, in any letter case. */
export const wordsOf = (text: string): string[] =>
  text
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);

const annotatedRulesOf = ({ object }: Entry): string[] =>
  wordsOf(object.metadata.annotations?.[IGNORE_ANNOTATION] ?? '');

/** The findings to leave out: those that the option names, as `RULE` or `RULE:KIND/[NAMESPACE/]NAME`, and annotations. */
export class Ignored {
  readonly problems: Problem[] = [];
  readonly notes: string[] = [];
  private readonly everywhere = new Set<string>();
  private readonly byObject: Map<Entry, string[]>;

  constructor(option: readonly string[], entries: readonly Entry[]) {
    this.byObject = new Map(entries.map((entry) => [entry, annotatedRulesOf(entry)]));
    for (const [{ file, lineAt }, rules] of this.byObject) {
      const path = ['metadata', 'annotations', IGNORE_ANNOTATION];
      for (const rule of rules) this.checkRule(rule, { path, file, line: lineAt?.(path) });
    }
    for (const text of option) {
      const [, rule = '', kind, namespace, name, malformed] = ENTRY.exec(text.toLowerCase()) ?? [];
      this.checkRule(rule, { path: [] });
      if (malformed !== undefined) {
        const message = `${text} names no object. Write ${rule}:KIND/NAME or ${rule}:KIND/NAMESPACE/NAME.`;
        this.problems.push({ id: 'invalid-value', path: [], message });
      }
      const named = entries.filter(
        ({ object, namespace: own }) =>
          object.metadata.name.toLowerCase() === name &&
          (kind === object.kind.toLowerCase() || kind === SHORT_KINDS[object.kind]) &&
          (namespace ?? own) === own,
      );
      for (const entry of named) this.byObject.get(entry)?.push(rule);
      if (!name) this.everywhere.add(rule);
      else if (named.length === 0) this.notes.push(`Nothing was ignored for ${text}: the input has no such object.`);
    }
  }

  has(rule: string, entry: Entry): boolean {
    return this.everywhere.has(rule) || !!this.byObject.get(entry)?.includes(rule);
  }

  private checkRule(rule: string, place: Omit<Problem, 'message'>): void {
    if (!RULE_IDS.includes(rule))
      this.problems.push({
        ...place,
        id: 'unknown-rule',
        message: `${rule} is not a rule. ${suggest(rule, RULE_IDS, 'docs/check-rules.md lists the rules.')}`,
      });
  }
}
