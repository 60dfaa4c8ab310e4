import fc from 'fast-check';

/** Writes values as YAML in the many styles that people use. Each choice takes the next of a list of numbers. */
class Stylist {
  private next = 0;
  private serial = 0;
  private readonly anchors = new Map<string, string>();

  constructor(private readonly dice: number[]) {}

  private roll(sides: number) {
    return this.dice[this.next++ % this.dice.length]! % sides;
  }

  private oneIn(sides: number) {
    return this.roll(sides) === sides - 1;
  }

  private comment() {
    return `# c${this.serial++}${['', ' "it\'s", [a]: {b} & *c', ' - key: x # y'][this.roll(3)]}`;
  }

  private lineEnd() {
    return this.oneIn(5) ? `${' '.repeat(1 + this.roll(2))}${this.comment()}` : this.oneIn(15) ? ' ' : '';
  }

  private newLine(column: number) {
    // The `yaml` package misreads a comment in the first column of a flow collection.
    const between = this.oneIn(8) ? `\n${' '.repeat(column && 1 + this.roll(column))}${this.comment()}` : '';
    return `${between}${this.oneIn(12) ? '\n' : ''}\n${' '.repeat(column)}`;
  }

  private scalar(value: unknown) {
    if (typeof value !== 'string') return String(value);
    const style = this.roll(4);
    if (style < 2 && /^[a-z][\w./-]*$/i.test(value) && value !== 'true') return value;
    return style === 2 && !value.includes('\n') ? `'${value.replaceAll("'", "''")}'` : JSON.stringify(value);
  }

  private alias(value: unknown) {
    const name = this.anchors.get(JSON.stringify(value));
    return name && !this.oneIn(3) ? `*${name}` : undefined;
  }

  private anchored(value: unknown, write: (anchor: string) => string) {
    const name = this.oneIn(typeof value === 'object' ? 4 : 30) ? `a${this.serial++}` : '';
    const text = write(name && `&${name}`);
    if (name) this.anchors.set(JSON.stringify(value), name);
    return text;
  }

  /** A mapping's entries, now and then all taken from an earlier one by a merge key. */
  private entries(value: object, write: (key: string, value: unknown) => string) {
    const base = this.oneIn(2) && this.alias(value);
    return base ? [`<<: ${base}`] : Object.entries(value).map(([key, inner]) => write(this.scalar(key), inner));
  }

  private flow(value: unknown, column: number): string {
    return (
      this.alias(value) ??
      this.anchored(value, (anchor) => (anchor && `${anchor} `) + this.bareFlow(value, column + 1 + this.roll(2)))
    );
  }

  private bareFlow(value: any, column: number): string {
    if (typeof value !== 'object') return this.scalar(value);
    const [open, close] = Array.isArray(value) ? '[]' : '{}';
    const parts = Array.isArray(value)
      ? value.map((item) => this.flow(item, column))
      : this.entries(value, (key, inner) => `${key}: ${this.flow(inner, column)}`);
    const layout = this.roll(6);
    const broken = () => this.lineEnd() + this.newLine(column);
    const gap = () => (layout === 3 || (layout === 4 && this.oneIn(2)) ? broken() : layout === 2 ? '' : ' ');
    const comma = () => (layout === 5 ? `${broken()}, ` : `,${gap()}`);
    const body = parts.map((part, index) => (index > 0 ? comma() : '') + part).join('');
    const edge = () => (layout === 0 ? '' : gap());
    return `${open}${edge()}${body}${body && this.oneIn(5) ? ',' : ''}${edge()}${close}`;
  }

  private bareBlock(value: any, column: number): string {
    const parts = Array.isArray(value)
      ? value.map((item) => `-${this.after('-', item, column)}`)
      : this.entries(value, (key, inner) => `${key}:${this.after(':', inner, column)}`);
    return parts.map((part, index) => (index > 0 ? this.newLine(column) : '') + part).join('');
  }

  /** A value after a dash or a key that starts at the column. */
  private after(mark: string, value: any, column: number): string {
    const alias = this.alias(value);
    if (alias) return ` ${alias}${this.lineEnd()}`;
    if (typeof value === 'string' && value.includes('\n') && !this.oneIn(3)) {
      return ` |-${this.lineEnd()}${`\n${value}`.replaceAll('\n', `\n${' '.repeat(column + 2)}`)}`;
    }
    if (typeof value !== 'object' || Object.keys(value).length === 0 || this.oneIn(4)) {
      return ` ${this.flow(value, column)}${this.lineEnd()}`;
    }
    return this.anchored(value, (anchor) => {
      const gap = 1 + this.roll(3);
      if (mark === '-' && !anchor && !this.oneIn(6)) return ' '.repeat(gap) + this.bareBlock(value, column + 1 + gap);
      const inner = mark === ':' && Array.isArray(value) && this.oneIn(2) ? column : column + 1 + gap;
      return (anchor && ` ${anchor}`) + this.lineEnd() + this.newLine(inner) + this.bareBlock(value, inner);
    });
  }

  file(documents: object[]) {
    const texts = documents.map((value) => {
      this.anchors.clear();
      return this.oneIn(8) ? JSON.stringify(value, null, ['', '  ', '\t'][this.roll(3)]) : this.bareBlock(value, 0);
    });
    const text = (this.oneIn(3) ? '---\n' : '') + texts.join('\n---\n') + (this.oneIn(5) ? '' : '\n');
    return (this.oneIn(8) ? '\ufeff' : '') + (this.oneIn(4) ? text.replaceAll('\n', '\r\n') : text);
  }
}

/** Documents, and one way to write them. */
export function inAnyStyle(files: fc.Arbitrary<object[]>) {
  const dice = fc.array(fc.noBias(fc.nat(119)), { minLength: 101, maxLength: 101 });
  return fc.tuple(files, dice).map(([documents, rolls]) => ({ documents, text: new Stylist(rolls).file(documents) }));
}
