import { renderTraefik } from '../../src';
import { suggest } from '../../src/schema/explain';
import { errorsOf } from '../support/objects';

const KEYS = ['log', 'name', 'replicas', 'drainSeconds', 'loadBalancerSourceRanges'];

test.each([
  ['replcias', 'replicas'],
  ['nmae', 'name'],
  ['LOG', 'log'],
  ['logs', 'log'],
  ['drain', 'drainSeconds'],
])('%s is taken for %s', (typed, meant) => expect(suggest(typed, KEYS)).toBe(`Did you mean ${meant}?`));

test.each(['load', 'tls', 'node', ''])('%j gets no guess', (typed) => {
  expect(suggest(typed, KEYS)).toBe(`Use one of: ${KEYS.join(', ')}.`);
});

test('a long list of keys is left to the reference', () => {
  expect(errorsOf(() => renderTraefik({ expose: { type: 'NodePort' }, colour: 1 } as any))).toEqual([
    'colour: is not a known key. docs/reference.md lists the keys.',
  ]);
});
