import { readManifests } from '../../src/manifests/objects';
import { LIMITS } from '../../src/manifests/limits';
import { readDocuments } from '../../src/manifests/documents';
import { KUBECTL_SCALARS } from '../kube/tricky-strings';

const documentsOf = (text: string) => readDocuments({ name: 'a.yaml', text });
const valuesOf = (text: string) => documentsOf(text).map(({ value }) => value);
const manifestsOf = (text: string) => readManifests([{ name: 'a.yaml', text }]);
const node = (name: string) => ({ apiVersion: 'v1', kind: 'Node', metadata: { name } });

it.each(KUBECTL_SCALARS)('reads %s as kubectl does', (text, value) => {
  expect(valuesOf(`plain: ${text}\nquoted: "${text}"`)).toEqual([{ plain: value, quoted: text }]);
});

describe('positions', () => {
  const TEXT =
    '# note\n---\n---\nbase: &base\n  version: 1.30\nlist:\n  - a\n  - b: |\n      c\n    d: [e,\n      f]\n  -\nuse:\n  <<: *base\n';

  it.each([
    ['LF', TEXT],
    ['CRLF', TEXT.replaceAll('\n', '\r\n')],
    ['a byte-order mark', `\ufeff${TEXT}`],
  ])('are right with %s', (_, text) => {
    const [empty, { lineAt, memberAt, value }] = documentsOf(text) as any;
    expect([empty.value, value.list[1].b, value.use]).toEqual([null, 'c\n', { version: 1.3 }]);
    const paths = [
      [],
      ['list'],
      ['list', 0],
      ['list', 1, 'd'],
      ['list', 1, 'd', 1],
      ['use', 'version'],
      ['list', 1, 'missing', 0],
    ];
    expect(paths.map(lineAt)).toEqual([4, 6, 7, 10, 11, 5, 8]);
    expect([memberAt(['use', 'version']).value.text, memberAt(['use', 'missing'])]).toEqual(['1.30', undefined]);
  });

  it("give an empty list item its dash's line", () => expect(documentsOf(TEXT)[1]!.lineAt(['list', 2])).toBe(12));
});

describe('JSON values in a row', () => {
  it.each([
    [2, '\n', [5, 12]],
    [2, '\r\n', [5, 12]],
    [2, '\n\n', [5, 13]],
    [2, '\n\ufeff', [5, 12]],
    [0, '', [1, 1]],
    [0, '\n', [1, 2]],
    [0, '\n\n', [1, 3]],
    [0, '\n---\n', [1, 3]],
  ])('are read with the indent %j and %j between', (indent, between, lines) => {
    const manifests = manifestsOf([node('a'), node('b')].map((it) => JSON.stringify(it, null, indent)).join(between));
    expect(manifests.map(({ object }) => object)).toEqual([node('a'), node('b')]);
    expect(manifests.map(({ lineAt }) => lineAt!(['metadata', 'name']))).toEqual(lines);
  });

  it('are told from one value whose lines are not indented', () => {
    expect(valuesOf('[\n{"a": 1},\n{"b": 2}\n]\n')).toEqual([[{ a: 1 }, { b: 2 }]]);
  });
});

describe('manifests', () => {
  it('come out of nested lists and arrays, with the kind that a typed list implies', () => {
    const typed = { apiVersion: 'v1', kind: 'NodeList', items: [{ metadata: { name: 'b' } }] };
    const list = { apiVersion: 'v1', kind: 'List', items: [node('a'), typed, { ...typed, items: null }] };
    expect(manifestsOf(JSON.stringify([list])).map(({ object }) => object)).toEqual([node('a'), node('b')]);
  });

  it('may have only generateName, or a kind that merely ends in List', () => {
    const [{ object }] = manifestsOf('{apiVersion: a/v1, kind: AllowList, metadata: {generateName: x-}}') as any;
    expect(object.metadata.name).toBe('x-');
  });

  it('report every mistake, with its line', () => {
    expect(() => manifestsOf('a: b\n---\n---\napiVersion: v1\nkind: Pod\n')).toThrow(
      /^a.yaml:1: is not a Kubernetes object.*\na.yaml:4: this Pod has no metadata.name/,
    );
  });
});

describe('bad YAML', () => {
  it.each([
    ['a: 1\nb: 2\n c: 3\n', /^a.yaml:3: is not valid YAML.*Check the indentation/],
    ['kind: A\nkind: B\n', /^a.yaml:2: .*put --- before it/],
    ['a: 1\n{{- if .x }}\nb: 2\n', /render it first/],
    ['// note\n{\n"a": 1\n}\n', /Remove the \/\/ comment/],
    ['a: *missing\n', /^a.yaml:1: is not valid YAML/],
    ['{"a": 1,\n"b": [}', /^a.yaml:2: is not valid YAML/],
  ])('%j is explained', (text, message) => expect(() => documentsOf(text)).toThrow(message));

  it('may repeat a key in a manifest, but not in a config', () => {
    const text = 'a:\n  b: 1\n  b: 2';
    expect(valuesOf(text)).toEqual([{ a: { b: 2 } }]);
    expect(() => readDocuments({ name: 'a', text }, 'config')).toThrow('a:3: has the key "b" twice. Keep one.');
  });

  it('cannot set a prototype', () => {
    const [value] = valuesOf('__proto__: {polluted: true}') as any;
    expect([value.polluted, Object.keys(value)]).toEqual([undefined, ['__proto__']]);
  });
});

describe('limits', () => {
  const nested = (depth: number, inner = '') => '['.repeat(depth) + inner + ']'.repeat(depth);

  it.each([
    ['YAML', (depth) => `a: ${nested(depth)}`],
    ['JSON', (depth) => `{"a": ${nested(depth)}}`],
    ['aliases', (depth) => `a: &a ${nested(60)}\nb: ${nested(depth - 60, '*a')}`],
  ])('on depth hold for %s', (_, textOf) => {
    expect(documentsOf(textOf(LIMITS.depth - 3))).toHaveLength(1);
    expect(() => documentsOf(textOf(LIMITS.depth + 1))).toThrow('nested more than 100 levels');
    expect(() => documentsOf(textOf(100_000))).toThrow('nested more than 100 levels');
  });

  it('on depth ignore brackets in JSON strings', () => {
    const value = { a: `\\"${'['.repeat(200)}` };
    expect(valuesOf(JSON.stringify(value))).toEqual([value]);
  });

  it('on aliases count what they expand to', () => {
    const tenfold = (levels: number) =>
      Array.from(
        { length: levels },
        (_, level) => `a${level}: &a${level} [${Array(10).fill(level ? `*a${level - 1}` : 'x')}]`,
      ).join('\n');
    expect(documentsOf(tenfold(5))).toHaveLength(1);
    expect(() => documentsOf(tenfold(30))).toThrow(/^a.yaml:6: has aliases that expand to more than 1,000,000/);
    expect(() => documentsOf('a: &a [*a]')).toThrow('alias inside its own anchor');
  });

  it('on size let cut-off JSON be refused as JSON', () => {
    expect(() => documentsOf(`{"a": "${'a'.repeat(LIMITS.bytesWithLines)}`)).toThrow('is not valid JSON');
  });

  it('on size refuse YAML unparsed', () => {
    expect(() => documentsOf('@'.repeat(LIMITS.yamlBytes + 1))).toThrow('a.yaml: is over 128 MiB');
  });
});
