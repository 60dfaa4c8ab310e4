import { matchesSelector, meetsRequirement, tolerates } from '../../src/kube/selectors';

const LABELS = { role: '', cores: '8', zone: 'a' };

it.each([
  ['role', 'Exists', undefined, true],
  ['role', 'DoesNotExist', undefined, false],
  ['role', 'In', [''], true],
  ['role', 'In', ['true'], false],
  ['zone', 'NotIn', ['a', 'b'], false],
  ['zone', 'NotIn', ['b'], true],
  ['missing', 'NotIn', ['a'], true],
  ['missing', 'In', [''], false],
  ['constructor', 'Exists', undefined, false],
  ['cores', 'Lt', ['10'], true],
  ['cores', 'Gt', ['7'], true],
  ['cores', 'Gt', ['8'], false],
  ['cores', 'Gt', ['1.5'], false],
  ['role', 'Lt', ['1'], false],
  ['zone', 'Equals', ['a'], false],
])('%s %s %j is %s', (key, operator, values, expected) => {
  expect(meetsRequirement(LABELS, { key, operator, values })).toBe(expected);
});

it.each([
  [undefined, false],
  [{}, true],
  [{ matchLabels: null, matchExpressions: null }, true],
  [{ matchLabels: { role: '', zone: 'a' } }, true],
  [{ matchLabels: { missing: '' } }, false],
  [{ matchLabels: { zone: 'a' }, matchExpressions: [{ key: 'role', operator: 'DoesNotExist' }] }, false],
])('the selector %j matches: %s', (selector: any, expected) =>
  expect(matchesSelector(LABELS, selector)).toBe(expected),
);

it.each([
  [{ operator: 'Exists' }, true],
  [{ key: 'a', operator: 'Exists' }, true],
  [{ key: 'b', operator: 'Exists' }, false],
  [{ key: 'a', value: 'true' }, true],
  [{ key: 'a' }, false],
  [{ key: 'a', operator: 'Exists', effect: 'NoSchedule' }, false],
  [{ key: 'a', operator: 'Equal', value: 'true', effect: 'NoExecute' }, true],
])('%j tolerates a=true:NoExecute: %s', (toleration, expected) => {
  expect(tolerates(toleration, { key: 'a', value: 'true', effect: 'NoExecute' })).toBe(expected);
});
