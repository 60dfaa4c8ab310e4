// Writes a value in the many styles that people use and kubectl accepts, valid YAML or not.
import fc from 'fast-check';

const WORDS = [
  'a',
  'two words',
  'three more words',
  'on',
  'N',
  '1.30',
  '0644',
  '1e3',
  '1_000',
  '~',
  '1:30',
  '2024-01-31',
];
const TEXTS = [...WORDS, '', 'a: b', 'a #b', "it's", '[x]', '*a', 'é', '<<', 'line one\nline two\n', 'a\n\n b'];

class Writer {
  private readonly anchors: { name: string; isMapping: boolean }[] = [];
  private names = 0;

  constructor(private readonly dice: Iterator<number>) {}

  pick<T>(...choices: T[]): T {
    return choices[this.dice.next().value % choices.length]!;
  }

  private some<T>(make: (index: number) => T): T[] {
    return Array.from({ length: this.pick(1, 2, 3) }, (_, index) => make(index));
  }

  private comment = () => this.pick('', '', '', ' # [a]: "b', '  ');
  private key = () => this.pick('a', 'b', 'c', 'd', '"e"', "'f'", 'g/h.i', '7', 'j k');
  /** Inside brackets and quotes, kubectl does not mind the indentation. */
  private anyIndent = (column: number) => `\n${' '.repeat(this.pick(0, column, column + 2))}`;

  private scalar(column: number): string {
    const text = this.pick(...TEXTS);
    const folded = (quoted: string) => this.pick(quoted, quoted.replace(/(?<=\w) (?=\w)/, this.anyIndent(column)));
    return this.pick(
      () => this.pick(...WORDS),
      () => this.pick(...WORDS),
      () => this.pick('!!str 12', '!!int "12"', '!!float 1', '!!bool yes', '!own 12', '!!binary aGk='),
      () => folded(JSON.stringify(text)),
      () => folded(`'${text.replaceAll("'", "''").replaceAll('\n', ' ')}'`),
    )();
  }

  private anchored(isMapping: boolean, write: (anchor: string) => string): string {
    const name = this.pick(true, false, false, false, false) && `n${this.names++}`;
    const text = write(name ? `&${name} ` : '');
    if (name) this.anchors.push({ name, isMapping });
    return text;
  }

  private alias(isMapping = false): string | undefined {
    const names = this.anchors.filter((it) => it.isMapping || !isMapping).map(({ name }) => `*${name}`);
    return names.length > 0 && this.pick(true, false, false, false) ? this.pick(...names) : undefined;
  }

  private merge(): string | undefined {
    const [first, second] = [this.alias(true), this.alias(true)];
    return first && `<<: ${second ? `[${first}, ${second}]` : first}`;
  }

  private flow(column: number, depth: number): string {
    const kind = depth > 0 ? this.pick('list', 'mapping', 'scalar') : 'scalar';
    const gap = () =>
      this.pick('', ' ', ' ', this.anyIndent(column), ` # ]${this.anyIndent(column)}`, `\n${' '.repeat(column + 1)}\t`);
    const entry = () => `${this.key()}: ${this.flow(column, depth - 1)}`;
    const item = () => this.pick(entry, () => 'x:', ...Array(6).fill(() => this.flow(column, depth - 1)))();
    const members = (write: () => string) => this.some(() => gap() + write()).join(',') + this.pick('', ',') + gap();
    return (
      this.alias() ??
      this.anchored(kind === 'mapping', (anchor) => {
        if (kind === 'scalar') return anchor + this.scalar(column);
        return anchor + (kind === 'list' ? `[${members(item)}]` : `{${members(() => this.merge() ?? entry())}}`);
      })
    );
  }

  /** What follows a key's colon or an item's dash, which stands at the column. */
  value(column: number, depth: number, isItem = false): string {
    const kind = this.pick('flow', 'flow', 'text', 'empty', ...(depth > 0 ? ['list', 'mapping', 'mapping'] : []));
    if (kind === 'empty' && !isItem) return this.comment();
    if (kind === 'flow' || kind === 'empty') {
      const text = this.flow(column, Math.min(depth, 2));
      const gap = this.pick(' ', ' ', `\n${' '.repeat(column + 2)}`, isItem ? '  ' : '\t');
      return gap + text + (/["'\]}]$/.test(text) ? this.pick('', '# glued') : this.comment());
    }
    const inner = column + this.pick(1, 2, 2, 4);
    if (kind === 'text') {
      const lines = this.some(() => this.pick('text', '# no comment', 'a: b  ', 'text\n'));
      const body = lines.map((line) => `\n${' '.repeat(inner)}${line}`).join('');
      return ` ${this.pick('|', '>', '|-', '>-', '|+')}${this.comment()}${body}`;
    }
    return this.anchored(kind === 'mapping', (anchor) => {
      const at = kind === 'list' && !isItem ? this.pick(column, inner) : inner;
      const lines = this.some((index) => {
        if (kind === 'mapping')
          return this.merge() ?? `${this.key()}${this.pick('', ' ')}:${this.value(at, depth - 1)}`;
        return `${index === 0 ? this.pick('', '', '', `-\n${' '.repeat(at)}`) : ''}-${this.value(at, depth - 1, true)}`;
      }).join(`${this.pick('', '', '\n', '\n# between')}\n${' '.repeat(at)}`);
      const isCompact = isItem && !anchor && at > column + 1 && this.pick(true, true, false);
      return isCompact ? ' '.repeat(at - column - 1) + lines : ` ${anchor}${this.comment()}\n${' '.repeat(at)}${lines}`;
    });
  }
}

/** Pods, each a document of its own, with anything at all in `spec.sample`. */
export function styledPods(seed: number, count: number): string[] {
  return fc.sample(fc.infiniteStream(fc.noBias(fc.nat(5039))), { seed, numRuns: count }).map((dice, index) => {
    const writer = new Writer(dice);
    const tolerations = writer.pick(
      '',
      '\n  tolerations:',
      '\n  tolerations: [\n{key: a}\n]',
      '\n  tolerations:\n  - key: "a"#b',
    );
    const sample = `\n  sample:${writer.value(2, 4)}`;
    const spec = writer.pick(tolerations + sample, sample + tolerations);
    const start = writer.pick('---\n', '--- # note\n', '---\n# empty\n---\n\n');
    const text = `${start}apiVersion: v1\nkind: Pod\nmetadata: {name: p${index}}\nspec:${spec}\n${writer.pick('', '...\n')}`;
    return text.replaceAll('\n', writer.pick('\n', '\n', '\r\n'));
  });
}

/** Forms that kubectl reads and we refuse, with the fix that the message gives. */
export const REFUSED_FORMS = [
  ['a:\n- b:\n  -\n- c', 'Remove the lone dash'],
  ['a:\n  b: [two\nwords]', 'on one line'],
  ['a: [?b]', 'Put that word in quotes'],
  ['a: {b: c:}', 'ends in a colon in quotes'],
  ['a: [-]', 'lone dash in quotes'],
  ['a: "it\\\'s"', 'without the backslash'],
  ['a: |#note\n  b', 'space before the #'],
  ['a: &x b\n*x: c', 'between the alias and the colon'],
  ['a:\n|\n b', 'up to the line of its key'],
] as const;
