import { migrateManifests } from '../../src/rewrite/migrate';
import { keys, NEW, OLD } from './support';

const requirements = (...items: string[]) => `matchExpressions: [${items.map((item) => `{${item}}`).join(', ')}]`;
const aliasBomb = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`).join('\n');

describe('what cannot be rewritten safely is left as it is, and reported', () => {
  it.each<[string, string, number, string]>([
    ['a comment', 'a: 1\n# - key: OLD', 2, 'comment'],
    ['a comment in embedded YAML', 'a: |\n  b: 1 # OLD', 2, 'comment'],
    ['a template in a string', 'tolerations: |\n  {{- if .a }}\n  - key: OLD\n  {{- end }}', 3, 'template'],
    ['broken YAML', 'a: "\ntolerations:\n- key: OLD', 3, 'is not valid YAML'],
    ['an alias without an anchor', 'a: *b\nnodeSelector: {OLD: ""}', 2, 'At line 1, the file is not valid YAML'],
    ['a script in a string', 'run: |\n  kubectl taint nodes --all OLD-', 2, 'script'],
    ['an argument', 'args: [--selector=OLD=]', 1, 'longer string'],
    ['JSON in an escaped string', 'tolerations: "[{\\"key\\": \\"OLD\\"}]"', 1, 'longer string'],
    ['another letter case', `nodeSelector: {${OLD.toUpperCase()}: ""}`, 1, 'another way'],
    ["a Node's taint", 'kind: Node\nspec:\n  taints:\n  - {key: OLD, effect: NoSchedule}', 4, 'taint'],
    ["kubeadm's taint", 'nodeRegistration:\n  taints: [{key: OLD, effect: NoSchedule, operator: Exists}]', 2, 'taint'],
    ["k3s's taint", 'node-taint: ["OLD=true:NoSchedule"]', 1, 'taint'],
    ["a Node's label", 'kind: Node\nmetadata:\n  labels: {OLD: ""}', 3, 'sets a label'],
    ['a topology key', 'topologySpreadConstraints: [{topologyKey: OLD}]', 1, 'topology key'],
    ['a selector of pods', `podAffinity: {labelSelector: {${requirements('key: OLD, operator: Exists')}}}`, 1, 'other'],
    ["a Deployment's selector", 'apiVersion: apps/v1\nspec: {selector: {matchLabels: {OLD: ""}}}', 2, 'other than'],
    ['a comparison', requirements('key: OLD, operator: Gt, values: ["1"]'), 1, 'operator'],
    ['two values for one label', 'nodeSelector: {OLD: "", NEW: "true"}', 1, 'match no node'],
    [
      'a selector of nodes with the old key only',
      requirements('key: OLD, operator: Exists', 'key: NEW, operator: DoesNotExist'),
      1,
      'match no node',
    ],
    [
      'a selector of nodes with the new key only',
      requirements('key: OLD, operator: NotIn, values: [""]', 'key: NEW, operator: In, values: [""]'),
      1,
      'match no node',
    ],
    ['a deletion', 'nodeSelector:\n  OLD: null', 2, 'null deletes'],
    ['a field of unknown meaning', 'roleKey: OLD', 1, 'recognized'],
    ['a list of unknown meaning', 'rules: [{key: OLD, operator: Exists}]', 1, 'recognized'],
    ['tolerations of the wrong type', 'tolerations: {key: OLD}', 1, 'recognized'],
    ['a patch that removes the selector', '- {op: remove, path: /spec/nodeSelector/OLD~}', 1, 'fails unless'],
    ['a patch that tests', '- {op: test, path: /spec/tolerations/0, value: {key: OLD}}', 1, 'fails unless'],
    ['a patch of one field', '- {op: replace, path: /spec/tolerations/0/key, value: OLD}', 1, 'recognized'],
    ['a patch of labels', '- {op: add, path: /metadata/labels/OLD~, value: ""}', 1, 'sets a label'],
    [
      'a patch that counts on its own item',
      '- {op: add, path: /tolerations/-, value: {key: OLD}}\n- {op: add, path: /tolerations/2/effect, value: a}',
      1,
      'by its index',
    ],
    ['a list that is taints too', 'taints: &a [{key: OLD}]\ntolerations: *a', 1, 'anchor'],
    ['a selector that is labels too', 'labels: &a {OLD: ""}\nnodeSelector: *a', 1, 'anchor'],
    [
      'an item that both selects and tolerates',
      'matchExpressions: [&a {key: OLD, operator: Exists}]\ntolerations: [*a]',
      1,
      'anchor',
    ],
    ['a key that a chart may read', 'role: &a OLD\nmatchExpressions: [{key: *a, operator: Exists}]', 1, 'anchor'],
    [
      "kubectl's record",
      'kubectl.kubernetes.io/last-applied-configuration: |\n  {"nodeSelector":{"OLD":""}}',
      2,
      'record',
    ],
    ['a file that SOPS signs', 'tolerations: [{key: OLD}]\nsops: {mac: x}', 1, 'SOPS'],
    ['nesting past the limit', `a: OLD\nb: ${'['.repeat(5000)}`, 1, 'levels deep'],
    ['aliases past the limit', `a0: &a0 OLD\n${aliasBomb}`, 1, 'aliases that expand'],
    [
      'an edit that the second reading shows to be wrong',
      'a: &v x\ntolerations:\n- {key: OLD, value: *v}\n- {key: &v gpu}',
      3,
      'without changing something else',
    ],
  ])('%s', (_, written, line, cause) => {
    const text = keys(written);
    expect(migrateManifests(text)).toEqual({
      text,
      changes: [],
      alreadyMigrated: [],
      mentions: [{ line, message: expect.stringContaining(cause), remedy: expect.stringContaining('control-plane') }],
    });
  });

  it.each([
    ['README.md', 'prose'],
    ['hack/up.sh', 'script'],
    ['hack/up.sh.j2', 'script'],
    ['main.tf', 'not named as YAML'],
  ])('%s, even if it parses', (fileName, cause) => {
    const text = keys('nodeSelector: {OLD: ""}');
    expect(migrateManifests(text, { fileName })).toMatchObject({
      text,
      mentions: [{ line: 1, message: expect.stringContaining(cause) }],
    });
  });

  it('an anchor that dropLegacy would take from its alias', () => {
    const text = keys('tolerations:\n- &a {key: OLD}\n- {<<: *a, key: NEW}');
    expect(migrateManifests(text, { dropLegacy: true })).toMatchObject({ text, mentions: [{ line: 2 }] });
  });
});

it.each([
  ['helm --set', (key: string) => key.replaceAll('.', '\\.')],
  ['a URL', encodeURIComponent],
  ['Prometheus', (key: string) => key.replace(/\W/g, '_')],
])('finds the key as %s spells it, and spells the new one so too', (_, spell) => {
  const { mentions } = migrateManifests(`run x_${spell(OLD)}=1`, { fileName: 'a.sh' });
  expect(mentions).toEqual([expect.objectContaining({ remedy: expect.stringContaining(spell(NEW)) })]);
});

it('rewrites the rest of a file in which something is left', () => {
  const { text, mentions } = migrateManifests(keys('labels: {OLD: ""}\nnodeSelector: {OLD: ""} # OLD\n'));
  expect(text).toBe(keys('labels: {OLD: ""}\nnodeSelector: {NEW: ""} # OLD\n'));
  expect(mentions.map(({ line }) => line)).toEqual([1, 2]);
});

it.each([
  'tolerations: [{key: OLD, effect: NoSchedule}, {key: NEW, operator: Exists}]',
  requirements('key: OLD, operator: NotIn, values: [""]', 'key: NEW, operator: DoesNotExist'),
  'nodeSelector: {OLD: null, NEW: ""}',
  '[{op: add, path: /tolerations/0, value: {key: OLD}}, {op: add, path: /tolerations/1, value: {key: NEW}}]',
])('counts as already migrated: %s', (written) => {
  const text = keys(written);
  expect(migrateManifests(text)).toEqual({ text, changes: [], mentions: [], alreadyMigrated: [1] });
});

it('takes a longer key for another key', () => {
  const text = keys('nodeSelector: {OLD-eligible: "", OLDs: "", OLD.v2: ""}\ntolerations: [{operator: Exists}]');
  expect(migrateManifests(text)).toEqual({ text, changes: [], mentions: [], alreadyMigrated: [] });
});

it('refuses an option that it would otherwise misread', () => {
  expect(() => migrateManifests('', { droplegacy: true } as any)).toThrow(/droplegacy.*dropLegacy/);
  expect(() => migrateManifests('', { dropLegacy: 'false' } as any)).toThrow(/^dropLegacy: /);
});
