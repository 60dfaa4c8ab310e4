import fc from 'fast-check';
import { meetsRequirement, tolerates } from '../../src/kube/selectors';
import { mergeAffinity, mergeTolerations } from '../../src/placement/merge';

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';
const SEEDED = { seed: 11, numRuns: 500 };
const json = (value) => JSON.parse(JSON.stringify(value ?? null));
const key = fc.constantFrom('a', 'b');

describe('affinity', () => {
  const requirement = fc.oneof(
    fc.record({ key, operator: fc.constantFrom('Exists', 'DoesNotExist') }),
    fc.record({ key, operator: fc.constantFrom('In', 'NotIn'), values: fc.subarray(['1', '2'], { minLength: 1 }) }),
  );
  const field = fc.record({
    key: fc.constant('metadata.name'),
    operator: fc.constantFrom('In', 'NotIn'),
    values: fc.constant(['x']),
  });
  const term = fc.record(
    { matchExpressions: fc.array(requirement, { maxLength: 2 }), matchFields: fc.array(field, { maxLength: 1 }) },
    { requiredKeys: [] },
  );
  const affinity = fc.option(
    fc
      .array(term, { minLength: 1, maxLength: 3 })
      .map((nodeSelectorTerms) => ({ nodeAffinity: { [REQUIRED]: { nodeSelectorTerms } } })),
    { nil: undefined },
  );

  const VALUES = [undefined, '1', '2', '3'];
  const NODES = VALUES.flatMap((a) =>
    VALUES.flatMap((b) => ['x', 'y'].map((name) => json({ a, b, 'metadata.name': name }))),
  );
  const admits = (it, node) =>
    it?.nodeAffinity[REQUIRED].nodeSelectorTerms.some(({ matchExpressions = [], matchFields = [] }) => {
      const all = [...matchExpressions, ...matchFields];
      return all.length > 0 && all.every((each) => meetsRequirement(node, each));
    }) ?? true;

  it('admits exactly the nodes that both sides admit', () => {
    fc.assert(
      fc.property(affinity, affinity, (have, add) => {
        const merged = mergeAffinity(have, add);
        expect(NODES.filter((node) => admits(merged, node))).toEqual(
          NODES.filter((node) => admits(have, node) && admits(add, node)),
        );
      }),
      SEEDED,
    );
  });

  it('is unchanged by merging the same again, and modifies neither side', () => {
    fc.assert(
      fc.property(affinity.map(json), affinity.map(json), (have, add) => {
        const before = json([have, add]);
        const merged = json(mergeAffinity(have, add));
        expect(json(mergeAffinity(merged, add))).toEqual(merged);
        expect([have, add]).toEqual(before);
      }),
      SEEDED,
    );
  });

  it('keeps preferences and pod terms from both sides, once each, and takes null for absent', () => {
    const [zone, host] = [{ topologyKey: 'zone' }, { topologyKey: 'host' }];
    const preference = { weight: 1, preference: { matchExpressions: [{ key: 'a', operator: 'Exists' }] } };
    const have: any = {
      nodeAffinity: null,
      podAffinity: { [REQUIRED]: [zone] },
      podAntiAffinity: { [REQUIRED]: [zone], [PREFERRED]: null },
    };
    expect(
      mergeAffinity(have, {
        nodeAffinity: { [PREFERRED]: [preference] },
        podAntiAffinity: { [REQUIRED]: [host, { ...zone }] },
      }),
    ).toEqual({
      nodeAffinity: { [PREFERRED]: [preference] },
      podAffinity: { [REQUIRED]: [zone] },
      podAntiAffinity: { [REQUIRED]: [zone, host] },
    });
  });
});

describe('tolerations', () => {
  const EFFECTS = ['NoSchedule', 'NoExecute'];
  const effect = fc.constantFrom(undefined, ...EFFECTS);
  const tolerations = fc.array(
    fc.oneof(
      fc.record({ key: fc.option(key, { nil: undefined }), operator: fc.constant('Exists'), effect }),
      fc.record({
        key,
        operator: fc.constantFrom(undefined, 'Equal'),
        value: fc.constantFrom(undefined, '', '1'),
        effect,
      }),
    ),
    { maxLength: 3 },
  );
  const TAINTS = ['a', 'b', 'c'].flatMap((key) =>
    ['', '1', '2'].flatMap((value) => EFFECTS.map((effect) => ({ key, value, effect }))),
  );
  const tolerated = (list) => TAINTS.filter((taint) => list.some((it) => tolerates(it, taint)));

  it('tolerate what either side does, keep what was there in order, and are unchanged by merging again', () => {
    fc.assert(
      fc.property(tolerations, tolerations, (have, add) => {
        const merged = mergeTolerations(have, add) ?? [];
        expect(tolerated(merged)).toEqual(tolerated([...have, ...add]));
        expect(merged.slice(0, have.length)).toEqual(have);
        expect(mergeTolerations(merged, add) ?? []).toEqual(merged);
      }),
      SEEDED,
    );
  });

  it('gain nothing that a wider one covers, unless that one expires', () => {
    const add = [{ key: 'a', operator: 'Exists', effect: 'NoExecute' }];
    expect(mergeTolerations([{ operator: 'Exists' }], add)).toHaveLength(1);
    expect(mergeTolerations([{ ...add[0], tolerationSeconds: 5 }], add)).toHaveLength(2);
  });
});
