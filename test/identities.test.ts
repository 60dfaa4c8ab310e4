// What a release must not change: a new name or selector replaces an object on people's clusters, a new construct id
// breaks their code, and a new type token or child name makes Pulumi delete the resource and create another.
import * as constructs from '../src/cdk8s';
import { DISTRIBUTION_NAMES } from '../src/distributions/table';
import * as components from '../src/pulumi';
import { captureWarnings, DNS, GCE, newChart, TRAEFIK } from './cdk8s/support';
import { runProgram } from './pulumi/support';

captureWarnings();

const SERVER = { serviceMonitor: true, networkPolicy: true };
const CASES: [string, string, object][] = [
  ['CoreDns', 'by default', {}],
  ['CoreDns', 'with every object', { ...DNS, ...SERVER, autoscaler: true }],
  ['CoreDns', 'as a second DNS', { name: 'edge', namespace: 'dns', createNamespace: true, hpa: { maxReplicas: 3 } }],
  ['CoreDns', 'as a DaemonSet', { ...DNS, kind: 'DaemonSet' }],
  ['Traefik', 'by default', TRAEFIK],
  [
    'Traefik',
    'with every object',
    {
      ...TRAEFIK,
      ...SERVER,
      name: 'edge',
      hpa: { maxReplicas: 3 },
      watchNamespaces: ['shop'],
      providers: { crd: true, gatewayApi: { gateway: true }, ingressNginx: { createClass: true } },
    },
  ],
  ['IngressGce', 'by default', GCE],
];

function describeObject({ kind, metadata, spec }: any): string {
  const selector = spec?.selector ?? spec?.podSelector;
  const pairs = Object.entries(selector?.matchLabels ?? selector ?? {}).map((pair) => `\n    ${pair.join('=')}`);
  return `${kind} ${[metadata.namespace, metadata.name].filter(Boolean).join('/')}${pairs.join('')}`;
}

function childrenOf(addon: string, props: object): string {
  const { node } = new constructs[addon](newChart(), 'addon', props);
  return node.children
    .map((child) => `${child.node.id}: ${describeObject(child.toJson())}`)
    .sort()
    .join('\n');
}

describe.each(CASES)('%s %s', (addon, _, props) => {
  it('keeps its construct ids, object names and selectors', () => {
    expect(childrenOf(addon, props)).toMatchSnapshot();
  });

  it('keeps its Pulumi type tokens and names', async () => {
    const { registered } = await runProgram(() => new components[addon]('addon', props));
    const lines = registered
      .filter(({ type }) => type !== 'pulumi:pulumi:Stack')
      .map(({ type, name, parent }) => `${name}: ${type}${name === 'addon' ? '' : ` under ${parent}`}`);
    expect(lines.sort().join('\n')).toMatchSnapshot();
  });
});

it.each(DISTRIBUTION_NAMES)('CoreDns keeps the names that it takes over on %s', (distribution) => {
  let identities: string;
  try {
    identities = childrenOf('CoreDns', { cluster: { distribution } });
  } catch (error) {
    expect((error as Error).message).toContain('cannot be taken over');
    identities = 'cannot be taken over';
  }
  expect(identities).toMatchSnapshot();
});
