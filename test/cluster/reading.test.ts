// Our reader and writer against the real kubectl. No cluster is started.
import fc from 'fast-check';
import { toYaml } from '../../src/kube/yaml/write';
import { buildTrees } from '../../src/manifests/build-tree';
import { readManifests } from '../../src/manifests/objects';
import { valueOf } from '../../src/manifests/tree';
import { placeManifests } from '../../src/rewrite/place';
import { anyText, KUBECTL_SCALARS, TRICKY_STRINGS } from '../kube/tricky-strings';
import { REFUSED_FORMS, styledPods } from '../manifests/styles';
import { useOfflineTools } from './support/offline-tools';

const shell = useOfflineTools();
const HEAD = { apiVersion: 'example.com/v1', kind: 'Sample', metadata: { name: 'sample' } };

function kubectlReads(input: string | Buffer): any[] {
  const { stdout, stderr } = shell('kubectl annotate --local -f - absent- -o json', { input });
  expect(stderr).toBe('');
  const objects = JSON.parse(`[${stdout.replaceAll('\n}\n{', '},{')}]`);
  for (const { metadata } of objects) delete metadata.annotations;
  return objects;
}

const weRead = (text: string) => readManifests([{ name: 'sample', text }]).map(({ object }) => object);

describe('2,000 pods in seeded styles', () => {
  const pods = styledPods(12, 2000);
  const expectEach = (read: (text: string) => unknown, expected: unknown[]) =>
    pods.forEach((text, index) => expect({ text, value: read(text) }).toEqual({ text, value: expected[index] }));

  it('are read as kubectl reads them: alone, from the tree, and as one file', () => {
    const expected = kubectlReads(pods.join(''));
    expectEach((text) => weRead(text)[0], expected);
    expectEach((text) => valueOf(buildTrees({ name: 'sample', text }).at(-1)!), expected);
    expect(weRead(pods.join(''))).toEqual(expected);
  });

  it('gain a placement and nothing else, as kubectl sees them', () => {
    const options = { placement: { controlPlane: 'require' } } as const;
    const placed = kubectlReads(pods.map((text) => placeManifests(text, options).text).join(''));
    expect(placed).toEqual(placeManifests(kubectlReads(pods.join('')), options).objects);
  });
});

it.each(REFUSED_FORMS)('kubectl reads %j, for which we give a fix', (form, fix) => {
  const text = `${toYaml([HEAD])}${form}\n`;
  expect(kubectlReads(text)).toHaveLength(1);
  expect(() => weRead(text)).toThrow(fix);
});

it('UTF-16 is placed so that kubectl reads the same object', () => {
  const input = Buffer.from(`\ufeff${toYaml([{ ...HEAD, spec: 'é' }])}`, 'utf16le');
  expect(kubectlReads(shell('kube-addons place --control-plane allow', { input }).stdout)).toEqual(kubectlReads(input));
});

it('kubectl reads back every string from toYaml, as a value and as a key', () => {
  const values = [...TRICKY_STRINGS, ...fc.sample(anyText, { seed: 7, numRuns: 4000 })];
  const spec = { values, keys: Object.fromEntries(values.map((text) => [text, text])) };
  expect(kubectlReads(toYaml([{ ...HEAD, spec }]))[0].spec).toEqual(spec);
});

it('kubectl reads plain scalars as our reader is tested to', () => {
  const input = `${toYaml([HEAD])}spec:\n${KUBECTL_SCALARS.map(([text]) => `  - ${text}\n`).join('')}`;
  expect(kubectlReads(input)[0].spec).toEqual(KUBECTL_SCALARS.map(([, value]) => value));
});
