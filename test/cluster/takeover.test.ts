import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { parse } from 'yaml';
import { renderConfig } from '../../src/config';
import { initConfig } from '../../src/init';
import { SNAPSHOT_QUERY } from '../../src/init/queries';
import { dnsObjectsOf, FIXTURES, NAMESPACE } from '../init/fixtures';
import { type Cluster, DNS_IP, eventually, HOST_IP, type LoadCounts, useCluster } from './harness';

const PAGE = readFileSync(join(__dirname, '../../docs/takeover.md'), 'utf8');
const MODES = [
  { mode: 'plain', flags: [] },
  { mode: 'server-side', flags: ['--server-side', '--force-conflicts'] },
];

/** The lines of the first shell block under a heading of the page. */
const commandsUnder = (heading: string) =>
  /```sh\n([^`]*)\n```/.exec(PAGE.split(`# ${heading}\n`)[1]!)![1]!.split('\n');

function expectNoneLost(step: string, counts: LoadCounts) {
  // The causes and times tell a gap in the rollout from a stall of the machine.
  process.stderr.write(`${step}: ${JSON.stringify(counts)}\n`);
  expect(counts.sent).toBeGreaterThan(600);
  expect(counts.lost).toBe(0);
}

/** Runs a line of shell in a folder of its own, where `kube-addons` is the real command. */
function useShell(cluster: Cluster) {
  let cli: string;
  beforeAll(() => {
    cli = cluster.writeFile('cli.js', '');
    const entryPoints = [join(__dirname, '../../src/cli/bin.ts')];
    buildSync({ entryPoints, bundle: true, platform: 'node', define: { PACKAGE_VERSION: '"0"' }, outfile: cli });
  });
  const prelude = () => `set -o pipefail; kube-addons() { "${process.execPath}" "${cli}" "$@"; }`;
  return (line: string) => cluster.run(['bash', '-c', `${prelude()}; ${line}`], { cwd: join(cli, '..') });
}

describe("kubeadm's own CoreDNS, with a stub domain added by hand", () => {
  const cluster = useCluster({ nodes: ['cp1', 'w1'] });
  const shell = useShell(cluster);
  const STUB = `corp.example:53 {\n    forward . ${HOST_IP}:5300\n}\n`;
  const pods = () => cluster.pods('k8s-app=kube-dns', NAMESPACE);
  const load = { dns: { server: DNS_IP, name: 'kubernetes.default.svc.cluster.local' } };
  const expectAnswers = async () => {
    for (const tcp of [false, true])
      expect((await cluster.dig(DNS_IP, 'wiki.corp.example', { tcp })).answers).toEqual(['192.0.2.7']);
  };

  beforeAll(async () => {
    const upstream = `corp.example:5300 {\n  hosts /dev/null {\n    192.0.2.7 wiki.corp.example\n  }\n}\n`;
    cluster.spawn(['coredns', '-conf', cluster.writeFile('upstream', upstream)]);
    await eventually(() => cluster.dig(HOST_IP, 'wiki.corp.example', { port: 5300 }));
  });
  beforeEach(async () => {
    // Nothing of an earlier takeover may be left, least of all the record of who owns each field.
    await shell(
      `kubectl -n ${NAMESPACE} delete deployment/coredns service/kube-dns configmap/coredns --ignore-not-found`,
    );
    await shell(`kubectl -n ${NAMESPACE} delete pods -l k8s-app=kube-dns --grace-period=1`);
    await shell('kubectl delete clusterrole,clusterrolebinding system:coredns --ignore-not-found');
    await cluster.installKubeadmDns({ editCorefile: (corefile) => corefile + STUB });
  });

  test.each(MODES)('moves to the control plane by a $mode apply, losing no lookup', async ({ mode }) => {
    const [init, ...apply] = commandsUnder('Take over');
    expect((await pods()).map(({ spec }) => spec.nodeName)).toContain('w1');
    const { stderr } = await shell(init!);
    const { stdout: config } = await shell('cat addons.yaml');
    expect(config).toContain('controlPlane: allow');
    cluster.writeFile('addons.yaml', config.replace('controlPlane: allow', 'controlPlane: require'));
    // The page shows what init says of this very cluster.
    expect(PAGE).toContain(`\`\`\`text\n${stderr}\`\`\``);

    if (mode === 'server-side') {
      const unforced = shell('kube-addons synth | kubectl apply --server-side --dry-run=server -f -');
      await expect(unforced).rejects.toThrow(/conflicts? with "kubeadm"/);
    }
    const { dns } = await cluster.underLoad(load, async () => {
      for (const line of apply)
        await shell(mode === 'plain' ? line.replace(' --server-side --force-conflicts', '') : line);
    });
    expectNoneLost(`${mode} takeover`, dns);
    expect((await pods()).map(({ spec }) => spec.nodeName)).toEqual(['cp1', 'cp1']);
    await expectAnswers();

    const again = parse((await shell('kube-addons init --live')).stdout);
    expect(again).toEqual(parse((await shell('cat addons.yaml')).stdout));

    const back = await cluster.underLoad({ ...load, tailMs: 6000 }, async () => {
      for (const line of commandsUnder('Go back')) await shell(line);
    });
    expectNoneLost('going back', back.dns);
    for (const { spec } of await pods()) expect(spec.containers[0].volumeMounts[0].name).toBe('config-volume');
    await expectAnswers();

    await shell(`kubeadm init phase addon coredns --config kubeadm.yaml --kubeconfig ${cluster.kubeconfig}`);
    const role = await cluster.get('clusterrole/system:coredns');
    expect(role.rules[0].resources).toContain('pods');
    expect((await cluster.get('configmap/coredns', '-n', NAMESPACE)).data.Corefile).toContain(STUB);
  });
});

describe("the shapes of other distributions' DNS", () => {
  const cluster = useCluster({ nodes: [] });
  const cases = Object.keys(FIXTURES)
    .filter((name) => name !== 'kubeadm')
    .flatMap((name) => MODES.map((it) => ({ name, ...it })));
  const list = (items: object[]) => ({ input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) });
  const sorted = (items: any[] = []) => items.toSorted((a, b) => a.name.localeCompare(b.name));
  let created: object[] = [];
  afterEach(() => cluster.kubectl(['delete', '--ignore-not-found', '--wait=false', '-f', '-'], list(created)));

  test.each(cases)('$name takes a $mode apply in place', async ({ name, flags }) => {
    const fixture = FIXTURES[name as keyof typeof FIXTURES]();
    // The only Service range that this cluster has.
    fixture.service.spec.clusterIP = DNS_IP;
    created = dnsObjectsOf(fixture);
    // MicroK8s installs with kubectl apply, so there an apply also removes what it does not name.
    await cluster.kubectl([name === 'microk8s' ? 'apply' : 'create', '-f', '-'], list(created));
    const snapshot = async () => [...fixture.nodes, ...(await cluster.get(...SNAPSHOT_QUERY)).items];
    const before = await snapshot();

    const { objects } = renderConfig(initConfig(before).config);
    created.push(...objects);
    await cluster.apply(objects, { flags });
    const after = await snapshot();

    const find = (all: any[], { kind, metadata }: any) =>
      all.find((it) => it.kind === kind && it.metadata.name === metadata.name);
    for (const old of dnsObjectsOf(fixture)) expect(find(after, old).metadata.uid).toBe(find(before, old).metadata.uid);
    for (const kind of ['Deployment', 'Service', 'PodDisruptionBudget', 'HorizontalPodAutoscaler']) {
      const count = (all: any[]) => all.filter((it) => it.kind === kind).length;
      expect(count(after)).toBe(count(before) || count(objects));
    }

    const [was, is, ours] = [before, after, objects].map((all) => find(all, fixture.workload).spec);
    expect(is.replicas).toBe(was.replicas);
    const [merged, wanted] = [is, ours].map(({ template }) => template.spec);
    expect(merged).toMatchObject({ ...wanted, containers: expect.anything(), volumes: expect.anything() });
    for (const key of ['ports', 'volumeMounts', 'env'])
      expect(sorted(merged.containers[0][key])).toMatchObject(sorted(wanted.containers[0][key]));
    expect(merged.containers[0].resources).toEqual(was.template.spec.containers[0].resources);
    expect(is.template.metadata.annotations['files.kube-addons/Corefile']).toBe(fixture.configMap.data.Corefile);

    const [oldService, service] = [before, after].map((all) => find(all, fixture.service).spec);
    expect(service).toEqual({ ...oldService, ports: expect.arrayContaining(oldService.ports) });

    // What survived the merge is either in the config already or harmless, so a second takeover changes nothing.
    const second = initConfig(after);
    expect(renderConfig(second.config).objects).toEqual(objects);
    expect(second.notCarried).toEqual([]);
  });
});
