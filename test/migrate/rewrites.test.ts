import { migrateManifests } from '../../src/rewrite/migrate';
import { keys, sides } from './support';

/** Each case runs with every kind of line end, with a byte-order mark, and without the last line end. */
function rewrites(name: string, diff: string, { dropLegacy = false } = {}) {
  it(name, () => {
    const { before, after } = sides(diff);
    const savings = [
      (text: string) => text,
      (text: string) => text.replaceAll('\n', '\r\n'),
      (text: string) => `\ufeff${text}`,
      (text: string) => text.slice(0, -1),
    ];
    for (const save of savings) {
      const result = migrateManifests(save(before), { dropLegacy });
      expect(result.mentions).toEqual([]);
      expect(result.text).toBe(save(after));
      expect(result.changes).not.toEqual([]);
      expect(migrateManifests(result.text, { dropLegacy })).toMatchObject({ text: result.text, changes: [] });
    }
  });
}

describe('a toleration', () => {
  rewrites(
    'gains a twin at the end of its list, in its own style and without its comments',
    `
      tolerations:
        # why
        - key: 'OLD' # one
          # two
          operator:   "Exists"
        - key: gpu # three
    +   - key: 'NEW'
    +     operator:   "Exists"

      # four
      other: 1
    `,
  );
  rewrites(
    'gains one twin for each effect, and none for a repeat',
    `
      tolerations:
      - {key: OLD, effect: NoSchedule}
      - {key: OLD, effect: NoSchedule}
      - {key: OLD, effect: NoExecute, tolerationSeconds: 30}
    + - {key: NEW, effect: NoSchedule}
    + - {key: NEW, effect: NoExecute, tolerationSeconds: 30}
    `,
  );
  rewrites(
    'gains a twin when the one that is there tolerates less',
    `
      extraTolerations:
      - {key: OLD, operator: Exists}
      - {key: NEW, operator: Exists, effect: NoSchedule}
    + - {key: NEW, operator: Exists}
    `,
  );
  rewrites(
    'is known by its shape in a list of any name',
    `
      - {key: OLD, operator: Exists, effect: NoSchedule}
    + - {key: NEW, operator: Exists, effect: NoSchedule}
    `,
  );
  rewrites(
    'stays in flow style',
    `
    - a: {tolerations: [{key: OLD}]}
    + a: {tolerations: [{key: OLD}, {key: NEW}]}
    - b: {tolerations: [ key: OLD, ]}
    + b: {tolerations: [ key: OLD, key: NEW, ]}
      tolerations: [
    -   { key: OLD } # why
    +   { key: OLD }, # why
    +   { key: NEW }
        ]
    `,
  );
  rewrites(
    'stays JSON, indented, minified or in a row',
    `
      {
      \t"tolerations": [
      \t\t{
      \t\t\t"key": "OLD"
    + \t\t},
    + \t\t{
    + \t\t\t"key": "NEW"
      \t\t}
      \t]
      }
    - {"tolerations":[{"key":"OLD"}]}
    + {"tolerations":[{"key":"OLD"},{"key":"NEW"}]}
    `,
  );
  rewrites(
    'follows a block string',
    `
      tolerations:
      - key: OLD
      - key: gpu
        value: |-
          # not a comment
    + - key: NEW
    `,
  );
  rewrites(
    'moves with dropLegacy, or goes if its twin is there, and leaves its comments',
    `
      a:
        tolerations:
    -   - key: OLD # stays
    +   - key: NEW # stays
      b:
        tolerations:
    -   - key: OLD # one
    -     effect: NoSchedule # two
    +   # one
    +   # two
        - {key: NEW, operator: Exists}
    - c: {tolerations: [{key: OLD}, {key: NEW}, {key: OLD}]}
    + c: {tolerations: [{key: NEW}]}
      tolerations:
      - key: NEW
    - - key: OLD
    `,
    { dropLegacy: true },
  );
});

describe('a selector', () => {
  rewrites(
    'moves, and keeps its value and quotes',
    `
    - nodeSelector: {"OLD": ""}
    + nodeSelector: {"NEW": ""}
      controllerNodeSelector:
    -   OLD: 'true' # k3s
    +   NEW: 'true' # k3s
      nodeSelectors:
      - matchLabels:
    -     OLD: ""
    +     NEW: ""
    - nodeAffinityPreset: {type: hard, key: OLD}
    + nodeAffinityPreset: {type: hard, key: NEW}
    `,
  );
  rewrites(
    'moves in a pod spec where its value was left empty',
    `
      containers: []
      nodeSelector:
    -   OLD:
    +   NEW:
    `,
  );
  rewrites(
    'leaves no duplicate label',
    `
      nodeSelector:
    -   OLD: ""
        NEW: ""
      nodeSelectors:
    - - OLD: ""
    -   NEW: ""
    + - NEW: ""
    - - { NEW: "", OLD: "" }
    + - { NEW: "" }
    `,
  );
  rewrites(
    'leaves no duplicate requirement',
    `
      matchExpressions:
    - - {key: OLD, operator: In, values: ["", "true"]}
      - {key: NEW, operator: In, values: ["true", ""]}
    - - {key: OLD, operator: Exists}
    + - {key: NEW, operator: Exists}
    `,
  );
  rewrites(
    'leaves no duplicate term, but keeps a preference of another weight',
    `
      nodeSelectorTerms:
    - - matchExpressions:
    -   - {key: OLD, operator: Exists}
      - matchExpressions:
        - {operator: Exists, key: NEW}
      preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 9, preference: {matchExpressions: [{key: NEW, operator: Exists}]}}
    - - {weight: 9, preference: {matchExpressions: [{key: OLD, operator: Exists}]}}
    - - {weight: 1, preference: {matchExpressions: [{key: OLD, operator: Exists}]}}
    + - {weight: 1, preference: {matchExpressions: [{key: NEW, operator: Exists}]}}
    `,
  );
});

describe.each([false, true])('an exclusion, with dropLegacy %s,', (dropLegacy) => {
  rewrites(
    'is joined by the new key in the same term',
    `
      nodeSelectorTerms:
      - matchExpressions:
        - key: OLD
          operator: DoesNotExist
    +   - key: NEW
    +     operator: DoesNotExist
      - matchExpressions:
        - key: OLD
          operator: NotIn
          values:
          - ""
    +   - key: NEW
    +     operator: NotIn
    +     values:
    +     - ""
    `,
    { dropLegacy },
  );
});

describe('anchors', () => {
  rewrites(
    'a shared list or selector is edited once, where it is written',
    `
      x-list: &list
      - key: OLD
    + - key: NEW
      x-labels: &labels
    -   OLD: ""
    +   NEW: ""
      a: {tolerations: *list, nodeSelector: *labels}
      b: {tolerations: *list, nodeSelector: {<<: *labels, NEW: ""}}
    `,
  );
  rewrites(
    'a shared item gains a twin in each list, and its anchor is not repeated',
    `
      a:
        tolerations:
        - &it
          key: OLD
          effect: &effect NoSchedule
    +   - key: NEW
    +     effect: NoSchedule
      b:
        tolerations:
        - *it
        - {<<: *it, effect: NoExecute}
    +   - { key: NEW, effect: NoSchedule }
    +   - { key: NEW, effect: NoExecute }
    `,
  );
  rewrites(
    'a shared key is copied, not changed',
    `
      role: &role OLD
      tolerations:
      - key: *role
    + - { key: NEW }
    `,
  );
});

describe('YAML and JSON in strings', () => {
  rewrites(
    'block strings are followed, through several documents and levels',
    `
      server:
        nodeSelector: |
    -     OLD: ""
    +     NEW: ""
      data:
        all.yaml: |
          kind: One
          ---
          valuesContent: |-
            tolerations:
            - key: OLD
    +       - key: NEW
    `,
  );
  rewrites(
    'so is JSON in quotes or folded',
    `
    - defaultTolerations: '[{"key": "OLD"}]'
    + defaultTolerations: '[{"key": "OLD"}, {"key": "NEW"}]'
      values: >-
    -   {"nodeSelector": {"OLD": ""},
    +   {"nodeSelector": {"NEW": ""},
        "a": 1}
    `,
  );
});

describe('a JSON patch', () => {
  rewrites(
    'adds the twin at the end of the list, so that no index shifts',
    `
      patches:
      - patch: |-
          - op: replace
            path: /spec/template/spec/tolerations/0
            value: {key: OLD}
    +     - op: add
    +       path: /spec/template/spec/tolerations/-
    +       value: {key: NEW}
          - {op: add, path: /spec/template/spec/tolerations/-, value: {key: gpu}}
    `,
  );
  rewrites(
    'is read as the fields that its paths name',
    `
    - - {op: add, path: /spec/tolerations, value: [{key: OLD}]}
    + - {op: add, path: /spec/tolerations, value: [{key: OLD}, {key: NEW}]}
    - - {op: replace, path: /a/nodeSelector, value: {OLD: ""}}
    + - {op: replace, path: /a/nodeSelector, value: {NEW: ""}}
    - - {op: add, path: /b/nodeSelector/OLD~, value: ""}
    + - {op: add, path: /b/nodeSelector/NEW~, value: ""}
    - - {op: add, path: /c/nodeSelector/OLD~, value: ""}
      - {op: add, path: /c/nodeSelector/NEW~, value: ""}
      - {op: add, path: /d/0/matchExpressions/-, value: {key: OLD, operator: DoesNotExist}}
    + - {op: add, path: /d/0/matchExpressions/-, value: {key: NEW, operator: DoesNotExist}}
    `,
  );
  rewrites(
    'keeps a replace that dropLegacy would otherwise remove',
    `
    - - {op: replace, path: /tolerations/0, value: {key: OLD}}
    + - {op: replace, path: /tolerations/0, value: {key: NEW}}
    - - {op: add, path: /tolerations/-, value: {key: OLD}}
      - {op: add, path: /tolerations/-, value: {key: NEW}}
    `,
    { dropLegacy: true },
  );
});

describe('files as people save them', () => {
  rewrites(
    'empty documents, directives, tags, repeated keys and quoted braces do not get in the way',
    `
      %YAML 1.1
      ---
      ---
      secret: !vault abc
      summary: "{{ $labels.node }}"
      summary: again
      tolerations: !!seq
      - key: !!str OLD
    + - key: !!str NEW
      ...
    `,
  );

  it('reads files that were joined with their byte-order marks', () => {
    const file = (key: string) => keys(`\ufeffnodeSelector: {${key}: ""}\n---\n`);
    expect(migrateManifests(file('OLD').repeat(2)).text).toBe(file('NEW').repeat(2));
  });

  it('keeps an escaped slash, and the line end of the lines nearby', () => {
    const escaped = (text: string) => keys(text).replaceAll('/', '\\/');
    expect(migrateManifests(escaped('{"nodeSelector": {"OLD": ""}}')).text).toBe(
      escaped('{"nodeSelector": {"NEW": ""}}'),
    );
    expect(migrateManifests(keys('a: 1\ntolerations:\r\n- key: OLD\r\nb: 2\n')).text).toBe(
      keys('a: 1\ntolerations:\r\n- key: OLD\r\n- key: NEW\r\nb: 2\n'),
    );
  });
});

it('lists each change with its line', () => {
  const text = keys('nodeSelector: {OLD: ""}\ntolerations:\n- effect: NoSchedule\n  key: OLD\n');
  expect(migrateManifests(text).changes).toEqual([
    { line: 1, message: keys('The selector moves to NEW.') },
    { line: 4, message: keys('The toleration is copied for NEW.') },
  ]);
});

it('refuses what is not text', () => {
  expect(() => migrateManifests(Buffer.from('a: 1') as any)).toThrow('takes text');
});
