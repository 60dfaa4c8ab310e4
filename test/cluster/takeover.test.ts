import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { NAMESPACE } from '../init/fixtures';
import { shellIn } from './coredns/shell';
import { API_NAME, APPLY_MODES } from './coredns/support';
import { DNS_IP, eventually, HOST_IP, type LoadCounts, useCluster } from './harness';

const PAGE = readFileSync(join(__dirname, '../../docs/takeover.md'), 'utf8');

/** The lines of the first shell block under a heading of the page. */
const commandsUnder = (heading: string) =>
  /```sh\n([^`]*)\n```/.exec(PAGE.split(`# ${heading}\n`)[1]!)![1]!.split('\n');

function expectNoneLost(step: string, counts: LoadCounts) {
  // The causes and times tell a gap in the rollout from a stall of the machine.
  process.stderr.write(`${step}: ${JSON.stringify(counts)}\n`);
  expect(counts.sent).toBeGreaterThan(600);
  expect(counts.lost).toBe(0);
}

describe("kubeadm's own CoreDNS, with a stub domain added by hand", () => {
  const cluster = useCluster({ nodes: ['cp1', 'worker1'], images: ['coredns'] });
  const shell = (line: string) => shellIn(cluster, '.').run(line);
  const STUB = `corp.example:53 {\n    forward . ${HOST_IP}:5300\n}\n`;
  // Typed, which a config with a whole Corefile would refuse.
  const ADDED_STUB = `  stubDomains:\n    added.example: ["${HOST_IP}:5300"]\n`;
  const pods = () => cluster.pods('k8s-app=kube-dns', NAMESPACE);
  const load = { dns: { server: DNS_IP, name: API_NAME }, tailMs: 1000 };
  const oldPodsGone = () =>
    eventually(async () => (await cluster.get('pods', '-n', NAMESPACE, '-l', 'k8s-app=kube-dns')).items.length === 2);
  const expectAnswers = async () => {
    for (const tcp of [false, true])
      expect((await cluster.dig(DNS_IP, 'wiki.corp.example', { tcp })).answers).toEqual(['192.0.2.7']);
  };

  beforeAll(async () => {
    const upstream = `example:5300 {\n  hosts /dev/null {\n    192.0.2.7 wiki.corp.example wiki.added.example\n  }\n}\n`;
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

  test.each(APPLY_MODES)('moves to the control plane by a $mode apply, losing no lookup', async ({ mode }) => {
    const [init, ...apply] = commandsUnder('Take over');
    expect((await pods()).map(({ spec }) => spec.nodeName)).toContain('worker1');
    const { stderr } = await shell(init!);
    const { stdout: config } = await shell('cat addons.yaml');
    expect(config).toContain('controlPlane: allow');
    cluster.writeFile('addons.yaml', config.replace('controlPlane: allow', 'controlPlane: require') + ADDED_STUB);
    // The page shows what init says of this very cluster.
    expect(stderr).toBe(/```text\n([^`]*)```/.exec(PAGE.split('# What init keeps\n')[1]!)![1]);

    if (mode === 'server-side') {
      const unforced = shell('kube-addons synth | kubectl apply --server-side --dry-run=server -f -');
      await expect(unforced).rejects.toThrow(/conflicts? with "kubeadm"/);
    }
    const { dns } = await cluster.underLoad(load, async () => {
      for (const line of apply)
        await shell(mode === 'plain' ? line.replace(' --server-side --force-conflicts', '') : line);
      await oldPodsGone();
    });
    expectNoneLost(`${mode} takeover`, dns);
    expect((await pods()).map(({ spec }) => spec.nodeName)).toEqual(['cp1', 'cp1']);
    expect((await cluster.dig(DNS_IP, 'wiki.added.example')).answers).toEqual(['192.0.2.7']);
    await expectAnswers();

    const again = parse((await shell('kube-addons init --live')).stdout);
    expect(again).toEqual(parse((await shell('cat addons.yaml')).stdout));

    const back = await cluster.underLoad(load, async () => {
      for (const line of commandsUnder('Go back')) await shell(line);
      await oldPodsGone();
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
