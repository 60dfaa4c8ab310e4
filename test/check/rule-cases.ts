import { check } from './support';

type Case = [name: string, manifests: object | object[], snapshot: object[], expected?: RegExp];

/** A case with a pattern has one finding of the rule, whose severity and message match it. One without has none. */
export function rule(id: string, cases: Case[]) {
  describe(id, () => {
    for (const [name, manifests, snapshot, expected] of cases) {
      test(`${expected ? 'finds' : 'passes'} ${name}`, () => {
        const found = check(manifests, snapshot).findings.filter((it) => it.rule === id);
        expect(found.map(({ severity, message }) => `${severity}: ${message}`)).toEqual(
          expected ? [expect.stringMatching(expected)] : [],
        );
      });
    }
  });
}
