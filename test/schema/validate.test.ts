import { isIPv4 } from 'node:net';
import fc from 'fast-check';
import * as z from 'zod/mini';
import { InputError } from '../../src/kube/problems';
import * as addresses from '../../src/schema/addresses';
import { requiredProp } from '../../src/schema/documented';
import * as fields from '../../src/schema/fields';
import { parse, validate } from '../../src/schema/validate';

const schema = z.strictObject({
  name: requiredProp(fields.dnsLabel, 'What to call it.'),
  replicas: z.optional(fields.count),
  mode: z.optional(z.enum(['allow', 'require'])),
  labels: z.optional(fields.labels),
  ports: z.optional(fields.nonEmptyList(fields.port)),
  memory: z.optional(fields.quantity),
  tls: z.optional(z.union([z.boolean(), z.strictObject({ secretName: fields.objectName })])),
  expose: z.optional(z.strictObject({ type: z.string(), port: z.optional(fields.port) })),
});

function messageOf(action: () => unknown) {
  try {
    action();
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}

describe('messages', () => {
  it.each([
    [{ name: undefined }, 'name: is required. What to call it.'],
    [{ name: 7 }, 'name: 7 is not text. Put it in quotes.'],
    [{ name: null }, 'name: null is not text.'],
    [{ replicas: '2' }, 'replicas: "2" is not a number. Remove the quotes.'],
    [{ replicas: 1.5 }, 'replicas: 1.5 is not a whole number.'],
    [{ replicas: -1 }, 'replicas: -1 is out of range. Use at least 0.'],
    [{ mode: 'Required' }, 'mode: "Required" is not allowed. Did you mean require?'],
    [{ mode: 'sometimes' }, 'mode: "sometimes" is not allowed. Use one of: allow, require.'],
    [
      { replica: 1, LABELS: {} },
      'replica: is not a known key. Did you mean replicas?\nLABELS: is not a known key. Did you mean labels?',
    ],
    [{ labels: [] }, 'labels: this list is not a map of keys and values.'],
    [{ labels: { 'a.example/b': true } }, 'labels["a.example/b"]: true is not text. Put it in quotes.'],
    [{ labels: { 'a b': 'c' } }, expect.stringMatching(/^labels\["a b"\]: "a b" is not a valid key/)],
    [{ ports: [] }, 'ports: this list needs at least 1 entry.'],
    [{ ports: [80, 70000] }, 'ports[1]: 70000 is out of range. Use at most 65535.'],
    [{ memory: '1GB' }, 'memory: "1GB" is not a positive quantity, such as 250m, 0.5 or 170Mi.'],
    [{ tls: 'yes' }, 'tls: "yes" is not true or false, or a map of keys and values.'],
    [{ tls: {} }, 'tls.secretName: is required.'],
  ])('for %j', (input, message) => expect(messageOf(() => parse(schema, { name: 'a', ...input }))).toEqual(message));

  it.each(['-----BEGIN KEY', 'X'.repeat(61)])('do not repeat %s', (name) => {
    expect(messageOf(() => parse(schema, { name }))).toMatch(/^name: this text is not a valid name/);
  });

  it('are all that any input can cause', () => {
    const keys = fc.constantFrom(...Object.keys(schema.shape), 'type', 'port', 'secretName', '__proto__', '');
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom('a', 80, true, null),
        fc.jsonValue({ maxDepth: 1 }),
        fc.dictionary(keys, tie('value')),
      ),
    }));
    fc.assert(
      fc.property(fc.dictionary(keys, value), (input) => {
        expect(messageOf(() => parse(schema, { name: 'a', ...input })) ?? '').not.toMatch(
          /undefined|\[object|Invalid /,
        );
      }),
      { seed: 11, numRuns: 500 },
    );
  });
});

describe('checks across values', () => {
  const run = (input) =>
    validate(schema, input, ({ name, mode, replicas, expose }, diagnostics) => {
      if (mode === 'require' && replicas === undefined) diagnostics.error('missing-value', ['replicas'], 'is needed.');
      if (expose?.port === 22) diagnostics.error('taken', ['expose', 'port'], 'is taken.');
      if (replicas === 1) diagnostics.warn('few', ['replicas'], 'is few.');
      return name;
    });

  it('return warnings with the result', () => {
    expect(run({ name: 'a', replicas: 1 })).toEqual({
      result: 'a',
      warnings: [{ id: 'few', path: ['replicas'], message: 'is few.' }],
    });
  });

  it('are reported together with mistakes in other values', () => {
    expect(messageOf(() => run({ name: 'a', ports: [0], expose: { type: 'a', port: 22, extra: 1 } }))).toMatch(
      /^ports\[0\].*\nexpose.extra.*\nexpose.port: is taken.$/,
    );
  });

  it('do not blame a value for being absent when it was only wrong', () => {
    expect(messageOf(() => run({ name: 'a', mode: 'require', replicas: 'two' }))).toBe(
      'replicas: "two" is not a number.',
    );
  });
});

describe.each([
  ['dnsLabel', ['a', '1-a', 'a'.repeat(63)], ['', 'A', 'a.b', '-a', 'a\n', 'a'.repeat(64)]],
  ['objectName', ['a.b-c'], ['a..b', 'a_b', 'a.'.repeat(127) + 'a']],
  ['labelKey', ['A_b.c', 'example.com/a'], ['', '/a', 'a/b/c', 'Example.com/a', 'constructor']],
  ['labelValue', ['', 'v1.2_A'], ['a b', 'a-', 'a'.repeat(64)]],
  ['text', ['a\tb\r\n', '😀'], ['\x00', '\x7f', '\x85', '\u2028', '\ud800']],
  ['line', ['a b'], ['a\nb']],
  ['absolutePath', ['/etc/a.conf'], ['etc', '/a/../b', '/a b']],
  ['image', ['traefik', `mirror.example:5000/a/b:v1@sha256:${'a'.repeat(64)}`], ['', 'a:', 'https://a/b', 'a b']],
  ['version', ['1.30', 'v1.30.1'], [1.3, '1']],
  ['quantity', ['250m', 0.5], [0, '-1', '1GB']],
  ['ip', ['10.0.0.1', '::1', '::ffff:10.0.0.1'], ['127.1', '010.0.0.1', '256.0.0.1', 'fe80::1%eth0', '10.0.0.0/8']],
  ['cidr', ['10.0.0.0/8', 'fd00::/108'], ['10.0.0.0', '10.0.0.0/33', '10/8']],
  ['hostname', ['Corp.Example.', '_srv.a'], ['', 'a..b', '*.a', 'a b']],
])('%s', (name, good, bad) => {
  const accepts = (value) => ({ ...fields, ...addresses })[name].safeParse(value).success;
  it('takes good values', () => expect((good as unknown[]).filter((value) => !accepts(value))).toEqual([]));
  it('refuses bad ones', () => expect((bad as unknown[]).filter(accepts)).toEqual([]));
});

it('takes exactly the IPv4 addresses that Node takes', () => {
  const parts = [...Array.from({ length: 300 }, (_, index) => String(index)), '', '00', '010', '1000', '0x1', '1\n'];
  const texts = [...parts.flatMap((it) => [`${it}.0.2.1`, `192.0.2.${it}`]), '127.1', '1.2.3.4.', '1.2.3.4.5', ''];
  expect(texts.filter(addresses.isIp)).toEqual(texts.filter((it) => isIPv4(it)));
});

it('gives addresses and domains one spelling, and compares ranges within a family', () => {
  expect([parse(addresses.ip, 'FD00:0:0::0A'), parse(addresses.hostname, 'Corp.Example.')]).toEqual([
    'fd00::a',
    'corp.example',
  ]);
  expect(['10.111.0.1', '10.112.0.1', '::1'].map((it) => addresses.isInRange(it, '10.96.0.0/12'))).toEqual([
    true,
    false,
    false,
  ]);
});
