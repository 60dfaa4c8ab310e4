import { generateKeyPairSync } from 'node:crypto';
import { ingressGceSchema } from '../../src/addons/ingress-gce/schema';
import { toYamlDocument } from '../../src/kube/yaml/write';
import { runCli } from '../support/cli';
import { propPaths } from '../support/every-prop';
import { BASE, errorsFor } from './support';

// Made up here, and put together at run time so that secret scanners pass over this file.
const MARK = 'q7Zx'.repeat(9);
const pem = String(
  generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs8', format: 'pem' }),
);
const key = { type: 'service_account', private_key_id: MARK, private_key: pem };
const json = JSON.stringify(key, null, 2);
const base64 = (text: string) => Buffer.from(text).toString('base64');
const API_KEY = `AIza${MARK.slice(0, 35)}`;

const PASTED = {
  'a JSON key': json,
  'a parsed JSON key': key,
  'a JSON key read without an encoding': Buffer.from(json),
  'a JSON key in base64': base64(json),
  'a JSON key in wrapped base64': base64(json).replace(/.{76}/g, '$&\n'),
  'a PEM key': pem,
  'the body of a PEM key': pem.split('\n').slice(1, -2).join(''),
  'an access token': `ya29.${MARK}`,
  'a token in a flag': `--token=ya29.${MARK}`,
  'a token as the key of a map': { [`ya29.${MARK}`]: 'a' },
  'an API key': API_KEY,
  'a JSON Web Token': `${base64('{"alg":"RS256"}')}.${base64('{"sub":"a"}')}.${MARK}`,
  'a gce.conf with a token body': `[global]\ntoken-body = ${MARK}\n`,
};
const PIECES = [MARK.slice(0, 8), pem.split('\n')[2]!.slice(0, 12), base64(json).slice(40, 52)];
const REFUSAL = 'holds what looks like a private key or a token';

function expectNoLeak(text: string) {
  expect(PIECES.filter((piece) => text.includes(piece))).toEqual([]);
}

const nest = ([key, ...rest]: string[], value: unknown): any =>
  key === undefined ? value : { [key === '*' ? 'workload' : key]: nest(rest, value) };

test.each(Object.entries(PASTED))('%s is refused in every prop, and never repeated', (_, pasted) => {
  const paths = [...propPaths(ingressGceSchema), 'credentials', 'unknown'];
  const inside = [{ extraArgs: [pasted] }, { podAnnotations: { note: pasted } }];
  for (const props of [...paths.map((path) => nest(path.split('.'), pasted)), ...inside]) {
    const message = errorsFor(props).join('\n');
    expect(message).toContain(REFUSAL);
    expectNoLeak(message);
  }
});

test('a key in a patch is refused once, together with other mistakes', () => {
  const value = { name: 'KEY', value: json };
  const patch = { workload: [{ op: 'add', path: '/spec/template/spec/containers/0/env/-', value }] };
  expect(errorsFor({ patch, zone: 'europe' })).toEqual([
    expect.stringContaining(`patch.workload[0].value.value: ${REFUSAL}`),
    expect.stringMatching(/^zone: "europe" is not a zone/),
  ]);
});

test('a key in the place of a required prop is not also called missing', () => {
  expect(errorsFor({ credentials: { type: 'Secret', secretName: json } })).toEqual([
    expect.stringContaining(`credentials.secretName: ${REFUSAL}`),
  ]);
});

test('digests, checksums and names that speak of keys are not credentials', () => {
  const props = {
    image: `registry.example/glbc@sha256:${'0123abcd'.repeat(8)}`,
    credentials: { type: 'Secret', secretName: 'private-key', secretKey: 'private_key' },
    podAnnotations: { checksum: base64(MARK), note: 'The private key is in a Secret.' },
  };
  expect(errorsFor(props)).toEqual([]);
});

const config = toYamlDocument({ ingressGce: { ...BASE, credentials: undefined } });

test.each([
  ['as a map', `${config}  credentials: ${JSON.stringify(key)}\n`],
  ['as a block', `${config}  credentials: |\n${json.replace(/^/gm, '    ')}\n`],
  ['without indentation', `${config}  credentials:\n${json}\n`],
  ['as a bare PEM block', `${config}  credentials: ${pem}`],
  ['in double quotes', `${config}  credentials: "${JSON.stringify(key)}"\n`],
  ['in the place of the config', json],
  ['among the shared settings', `${config}cluster:\n  distribution: ${API_KEY}\n`],
  ['as a key among the shared settings', `${config}placement:\n  ${API_KEY}: a\n`],
  ['as a shared label key', `${config}placement:\n  nodeSelector:\n    ya29.${MARK.repeat(3)}: a\n`],
])('synth prints nothing of a key pasted %s', async (_, stdin) => {
  const { status, stdout, stderr } = await runCli(['synth', '-'], { stdin });
  expect({ failed: status > 0, stdout }).toEqual({ failed: true, stdout: '' });
  expect(stderr).toMatch(/:\d+: /);
  expectNoLeak(stderr);
});
