import { Yaml } from 'cdk8s';
import fc from 'fast-check';
import { CoreDns, placeWorkloads, Traefik } from '../../src/cdk8s';
import { findUnwritable } from '../../src/cdk8s/writable';
import { readDocuments } from '../../src/manifests/documents';
import { anyText } from '../kube/tricky-strings';
import { errorsOf, only } from '../support/objects';
import { captureWarnings, DNS, newChart, TRAEFIK } from './support';

captureWarnings();
const readBack = (values: unknown[]): any[] =>
  readDocuments({ name: 'out', text: Yaml.stringify(...values) }).map(({ value }) => value);

it.each(['0o14', '0O14', '0X1F', '0B11', '1e_3', '0_x1', '0b-1'])('refuses the label %s once, by its prop', (text) => {
  expect(errorsOf(() => new CoreDns(newChart(), 'dns', { ...DNS, labels: { build: text } }))).toEqual([
    `chart/dns: labels.build: cdk8s writes ${text} without quotes, so kubectl would read a number. Use other text, such as v${text}.`,
  ]);
});

it.each(['on', 'No', 'null', '0123', '1e3', '0x1F', '1.30', '1234e56', '2024-01-31', ''])(
  'keeps the label %j',
  (text) => {
    const chart = newChart();
    new CoreDns(chart, 'dns', { ...DNS, labels: { build: text } });
    expect(only({ objects: readBack(chart.toJson()) }, 'Deployment').spec.template.metadata.labels.build).toBe(text);
  },
);

const addToSpec = (value: unknown) => ({ patch: { service: [{ op: 'add', path: '/spec/more', value }] } });

it.each([
  ['a key', { labels: { '0o14': 'a' } }, 'labels["0o14"]: cdk8s writes'],
  ['a namespace', { namespace: '0o14' }, 'namespace: cdk8s writes'],
  ['a variable', { env: [{ name: 'A', value: '+_1' }] }, 'env[0].value: cdk8s writes'],
  ['a first tab', { annotations: { a: '\ta\nb' } }, 'annotations.a: starts with a tab'],
  ['blank lines', { annotations: { a: ' \n' } }, 'annotations.a: is only blank lines'],
  ['a patch', addToSpec({ a: 'a\u2028b' }), 'patch.service[0].value.a: holds a control character'],
  [
    'the key constructor',
    { volumes: [{ name: 'v', csi: { driver: 'a', constructor: 'a' } }] },
    'volumes[0].csi.constructor: is a key',
  ],
])('refuses %s', (_, props: any, start) => {
  const errors = errorsOf(() => new Traefik(newChart(), 't', { ...TRAEFIK, ...props }));
  expect(errors).toEqual([expect.stringContaining(`chart/t: ${start}`)]);
});

it('names the object where no prop holds the text as it is', () => {
  const patch = { service: [{ op: 'add', path: '/metadata/labels/0o14', value: 'a' }] } as const;
  expect(errorsOf(() => new Traefik(newChart(), 't', { ...TRAEFIK, patch }))).toEqual([
    expect.stringContaining('in the object service.metadata.labels["0o14"]: cdk8s writes'),
  ]);
});

it('accepts such text inside longer text', () => {
  expect(errorsOf(() => new CoreDns(newChart(), 'dns', { ...DNS, clusterDomain: '0o14' }))).toEqual([]);
});

it("refuses it in the chart's labels and in placement for other workloads", () => {
  expect(errorsOf(() => new CoreDns(newChart({ labels: { build: '1e_3' } }), 'dns', DNS))).toEqual([
    expect.stringContaining("chart/dns: the chart's label build: cdk8s writes 1e_3"),
  ]);
  expect(errorsOf(() => placeWorkloads(newChart(), { placement: { nodeSelector: { rack: '0o14' } } }))).toEqual([
    expect.stringContaining('chart: placement.nodeSelector.rack: cdk8s writes 0o14'),
  ]);
});

// The cluster suite asks the same of kubectl itself.
it('accepts only text that reads back the same', () => {
  fc.assert(
    fc.property(anyText, (text) => {
      fc.pre(findUnwritable(text).length === 0);
      expect(readBack([{ text }])).toEqual([{ text }]);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
