import { defineAddon } from '../../src';
import { coreDns } from '../../src/addons/coredns';
import { descriptionOf } from '../../src/addons/define';
import { isAtLeast } from '../../src/kube/version';
import { inspectAddon } from '../../src/workload/render';
import { EVERY_ADDON } from '../support/addons';
import { randomProps } from '../support/random-props';
import { REFUSED } from '../support/refused-by-server';
import { useCluster } from './harness';

const SEED = Number(process.env.KUBE_ADDONS_TEST_SEED ?? 1);
const COUNT = Number(process.env.KUBE_ADDONS_TEST_CONFIGS ?? 10);
const NAMESPACE = 'random';

const agent = defineAddon({
  name: 'agent',
  image: 'registry.example/agent:1',
  resources: { cpu: '100m', memory: '64Mi' },
  build: () => ({
    securityContext: { privileged: true },
    hostPID: true,
    ports: [{ name: 'a', port: 8080, servicePort: 80 }],
  }),
});
const SUBJECTS = [...EVERY_ADDON, { key: 'agent', addon: descriptionOf(agent), props: {} }];

/** Without what depends on the flags of one cluster, which synth cannot know: its address and node port ranges. */
function forAnyCluster(object: any) {
  if (object.kind !== 'Service') return object;
  const { clusterIP, clusterIPs, ipFamilies, ipFamilyPolicy, ports, ...spec } = object.spec;
  const inRange = ({ nodePort, ...port }) => (nodePort >= 30_000 && nodePort <= 32_767 ? { ...port, nodePort } : port);
  return { ...object, spec: { ...spec, ports: ports.map(inRange) } };
}

describe.each(['1.23.6', '1.34.3'])('Kubernetes %s', (version) => {
  const cluster = useCluster({ nodes: [], version });
  const common = { cluster: { kubernetesVersion: version }, namespace: NAMESPACE };

  beforeAll(() => cluster.kubectl(['create', 'namespace', NAMESPACE]));

  /** What the server says against the objects. */
  async function dryRun(objects: any[]) {
    const builtIn = objects.filter(({ apiVersion }) =>
      /^[a-z0-9/]+$|^(networking|rbac\.authorization)\.k8s\.io/.test(apiVersion),
    );
    const distinct = [...new Map(builtIn.map(forAnyCluster).map((it) => [JSON.stringify(it), it])).values()];
    const flags = ['--dry-run=server', '--validate=false', '--force-conflicts'];
    const { stderr } = await cluster.tryApply(distinct, { serverSide: true, flags });
    return stderr.replace(/^Warning: .*\n/gm, '');
  }

  test.each(SUBJECTS)('takes whatever random props of $key give', async ({ addon, props }) => {
    const samples = randomProps(addon, { ...props, ...common }, { seed: SEED, count: COUNT, tries: 30 });
    expect(new Set(samples.flatMap((it) => Object.keys(it.props))).size).toBeGreaterThan(10);
    expect(await dryRun(samples.flatMap(({ roles }) => Object.values(roles)))).toBe('');
  });

  test('refuses each of the props that synth refuses for its sake', async () => {
    const cases = REFUSED.filter(([, , until]) =>
      until ? !isAtLeast(version, until) || version.startsWith(until) : version.startsWith('1.34'),
    );
    const accepted: object[] = [];
    for (const [props] of cases) {
      const { workload, service } = inspectAddon(coreDns, { ...props, ...common, clusterIP: '10.96.0.10' }).roles!;
      if (!/invalid|not declared in schema/i.test(await dryRun([workload, service]))) accepted.push(props);
    }
    expect([cases.length > 3, accepted]).toEqual([true, []]);
  });
});
