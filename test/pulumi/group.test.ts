import * as k8s from '@pulumi/kubernetes';
import * as pulumi from '@pulumi/pulumi';
import { renderConfig } from '../../src';
import { AddonGroup, CoreDns, Traefik } from '../../src/pulumi';
import { computed, runProgram, sorted } from './support';

const cluster = { distribution: 'kubeadm', kubernetesVersion: '1.30' } as const;
const placement = { controlPlane: 'require', nodeSelector: { pool: 'edge' } } as const;
const expose = { type: 'ClusterIP' } as const;

test.each([
  ['plain', (value: any) => value],
  ['Outputs', computed],
])('shared settings that are %s give what a config gives, at any depth', async (_, wrap) => {
  const own = { placement: { controlPlane: 'avoid' } } as const;
  const { objects } = await runProgram(() => {
    const outer = new AddonGroup('outer', { cluster: wrap(cluster) });
    const group = new AddonGroup(
      'inner',
      { placement: { ...placement, nodeSelector: wrap(placement.nodeSelector) } },
      { parent: outer },
    );
    new CoreDns('dns', {}, { parent: group });
    const parent = new pulumi.ComponentResource('test:index:Edge', 'edge', {}, { parent: group });
    new Traefik('edge', { expose, ...own }, { parent });
  });
  expect(sorted(objects)).toEqual(
    sorted(renderConfig({ cluster, placement, coreDns: {}, traefik: { expose, ...own } }).objects),
  );
});

test('a group takes nothing but cluster and placement', async () => {
  await runProgram(() => {
    expect(() => new AddonGroup('a', { placment: {} } as any)).toThrow(/^placment: .*Did you mean placement\?$/);
    expect(() => new AddonGroup('b', pulumi.output({}) as any)).toThrow(/^args: is an Output/);
  });
});

describe('two Traefiks that differ only in namespace', () => {
  const message = 'internal: this and public both have the IngressClass traefik. Give each its own name.';
  const declare = (first = {}, second = first) => {
    new Traefik('public', { expose, namespace: 'public' }, first);
    new Traefik('internal', { expose, namespace: 'internal' }, second);
  };

  test('are an error in a group, before the second has any child', async () => {
    const { children } = await runProgram(() =>
      expect(() => declare({ parent: new AddonGroup('addons') })).toThrow(message),
    );
    expect(new Set(children.map(({ parent }) => parent))).toEqual(new Set(['public']));
  });

  test.each([{ placement }, { cluster: { imageRegistry: 'mirror.example' } }])(
    'are an error across a nested group with %j',
    async (args) => {
      await runProgram(() => {
        const parent = new AddonGroup('outer', { cluster });
        expect(() => declare({ parent }, { parent: new AddonGroup('inner', args, { parent }) })).toThrow(message);
      });
    },
  );

  test('are fine in nested groups on two providers', async () => {
    const { warnings } = await runProgram(() => {
      const parent = new AddonGroup('fleet');
      const site = (name) => ({ parent: new AddonGroup(name, {}, { parent, providers: [new k8s.Provider(name)] }) });
      declare(site('a'), site('b'));
    });
    expect(warnings).toEqual([]);
  });

  test('are a warning on one provider', async () => {
    expect((await runProgram(declare)).warnings).toEqual([message]);
  });

  test('are fine in two groups, or on two providers', async () => {
    const groups = await runProgram(() => declare({ parent: new AddonGroup('a') }, { parent: new AddonGroup('b') }));
    const providers = await runProgram(() =>
      declare({ provider: new k8s.Provider('a') }, { provider: new k8s.Provider('b') }),
    );
    expect([...groups.warnings, ...providers.warnings]).toEqual([]);
  });
});

test('a clash that follows from an Output waits for its value', async () => {
  const program = () => {
    const parent = new AddonGroup('addons');
    for (const name of ['one', 'two']) {
      const httpsPort = name === 'one' ? 443 : 444;
      new Traefik(
        name,
        { name, kind: 'DaemonSet', expose: { type: 'HostPort', address: 'a.test', httpPort: computed(80), httpsPort } },
        { parent },
      );
    }
  };
  expect((await runProgram(program, { preview: true })).warnings).toEqual([]);
  expect((await runProgram(program)).warnings).toEqual([
    expect.stringMatching(/^two: this and one both use host port 80,/),
  ]);
});
