import fc from 'fast-check';
import { formatQuantity, parseQuantity, toMillis, toUnits } from '../../src/kube/quantity';

const UNIT = 10n ** 9n;
const LARGEST = (2n ** 63n - 1n) * UNIT;
const SEEDED = { seed: 11, numRuns: 500 };
// Jest cannot send a bigint from a worker, so amounts are compared as text.
const read = (quantity: unknown) => parseQuantity(quantity)?.toString();

// prettier-ignore
it.each([
  ['0', 0], ['1', 1e9], [0.5, 5e8], ['.5', 5e8], ['5.', 5e9], ['+1', 1e9], ['-1.5', -15e8], [' 1 ', 1e9], ['007', 7e9],
  ['250m', 25e7], ['3u', 3000], ['3n', 3], ['1k', 1e12], ['1M', 1e15], ['1Ki', 1024e9], ['1.5Ki', 1536e9],
  ['1e3', 1e12], ['1E3', 1e12], ['12e-3', 12e6], [1e-7, 100], ['0.1n', 1], ['-0.1n', -1], ['1e-999', 1],
])('reads %j', (quantity, nanos) => expect(read(quantity)).toBe(String(nanos)));

it('is exact beyond what a float holds, tells exa from an exponent, and caps at 2^63 - 1', () => {
  expect(read('9007199254740993')).toBe('9007199254740993000000000');
  expect(read('1E')).toBe(String(10n ** 27n));
  expect([read('8Ei'), read('1e999')]).toEqual([String(LARGEST), String(LARGEST)]);
});

// prettier-ignore
it.each([
  '', '.', 'm', 'Mi', '1K', '1ki', '1mi', '1GB', '1 Gi', '1,5', '1_000', '0x10', '1e', '1e1.5', '1e3Mi', '--1', '1.2.3',
  NaN, Infinity, null, undefined, true, {},
])('does not read %j', (quantity) => expect(read(quantity)).toBeUndefined());

it('rounds up as the scheduler counts', () => {
  expect(['100m', '0.0001', '2'].map((it) => toMillis(parseQuantity(it)!))).toEqual([100, 1, 2000]);
  expect(['1m', '1Ki', '0'].map((it) => toUnits(parseQuantity(it)!))).toEqual([1, 1024, 0]);
});

it.each([
  ['0Gi', 'binary', '0'],
  ['1024Mi', 'binary', '1Gi'],
  ['1.5Gi', 'binary', '1536Mi'],
  ['1M', 'binary', '1M'],
  ['1Ki', 'decimal', '1024'],
  ['0.5', 'decimal', '500m'],
  ['2000m', 'decimal', '2'],
  ['-1000', 'decimal', '-1k'],
] as const)('writes %s in %s as %s', (quantity, base, expected) => {
  expect(formatQuantity(parseQuantity(quantity)!, base)).toBe(expected);
});

it('reads back what it writes', () => {
  const amounts = fc
    .tuple(fc.bigInt(-5000n, 5000n), fc.constantFrom(1n, 1000n, UNIT, 1024n * UNIT, 2n ** 40n * UNIT, UNIT * UNIT))
    .map(([count, unit]) => count * unit);
  fc.assert(
    fc.property(
      fc.oneof(amounts, fc.bigInt(-LARGEST, LARGEST)),
      fc.constantFrom('binary', 'decimal'),
      (nanos, base) => {
        expect(read(formatQuantity(nanos, base))).toBe(String(nanos));
      },
    ),
    SEEDED,
  );
});

it('agrees with floating point on any text that it accepts, and never throws', () => {
  const factors = { n: 1e-9, m: 1e-3, k: 1e3, M: 1e6, E: 1e18, Ki: 2 ** 10, Mi: 2 ** 20, Ei: 2 ** 60 };
  const texts = fc.sample(fc.string({ unit: fc.constantFrom(...'00112359..+-eEinmkKM'), maxLength: 6 }), {
    seed: 11,
    numRuns: 20_000,
  });
  const accepted = texts.filter((text) => parseQuantity(text) !== undefined);
  expect(accepted.length).toBeGreaterThan(1000);
  const wrong = accepted.filter((text) => {
    const [, number, suffix] = /^(.*?)([a-zA-Z]*)$/.exec(text)!;
    const expected = Math.min(Math.abs(Number(number)) * (suffix ? factors[suffix] : 1), 2 ** 63) * 1e9;
    return !(Math.abs(Math.abs(Number(parseQuantity(text))) - expected) <= 1 + expected * 1e-12);
  });
  expect(wrong).toEqual([]);
});
