import { renderCoreDns, renderTraefik } from '../../src';
import { errorsOf, podOf } from '../support/objects';
import { REFUSED } from '../support/refused-by-server';

const render = (props: object, kubernetesVersion = '1.34') =>
  renderCoreDns({ clusterIP: '10.96.0.10', cluster: { kubernetesVersion }, ...props });

test.each(REFUSED.map(([props, message, until]) => ({ props, message, until })))(
  'refuses $message',
  ({ props, message, until }) => {
    expect(errorsOf(() => render(props, until))).toEqual([expect.stringMatching(message)]);
    if (until) expect(errorsOf(() => render(props))).toEqual([]);
  },
);

test('a pull secret that is named twice is written once', () => {
  expect(podOf(render({ imagePullSecrets: ['a', 'a'] })).imagePullSecrets).toEqual([{ name: 'a' }]);
});

test('a patch is held to the same rules', () => {
  const patch = { service: [{ op: 'replace', path: '/metadata/name', value: 'a.b' }] };
  expect(errorsOf(() => render({ patch }))).toEqual([expect.stringMatching(/^patch\.service: a\.b cannot name/)]);
});

test('a newer Kubernetes may know more keys of a volume', () => {
  expect(errorsOf(() => render({ volumes: [{ name: 'v', emptyDir: { later: 1 } }] }, '1.40'))).toEqual([]);
});

test('annotations have a limit', () => {
  const annotations = { a: 'x'.repeat(270_000) };
  expect(errorsOf(() => render({ annotations }))).toEqual([expect.stringMatching(/^annotations: .*256 KiB/)]);
});

test.each([
  ['5', '1.31', 1],
  ['5', '1.32', 0],
  ['a=', '1.34', 1],
  ['A_', '1.23', 0],
])('the envFrom prefix %s on %s gives %i errors', (prefix, kubernetesVersion, count) => {
  const envFrom = [{ prefix, secretRef: { name: 'a' } }];
  const props = { expose: { type: 'NodePort' }, cluster: { kubernetesVersion }, envFrom } as const;
  expect(errorsOf(() => renderTraefik(props))).toEqual(Array(count).fill(expect.stringMatching(/^envFrom/)));
});
