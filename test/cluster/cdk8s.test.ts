import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { Helm, Include, Testing, Yaml } from 'cdk8s';
import * as kplus from 'cdk8s-plus-33';
import fc from 'fast-check';
import { placeWorkloads, Traefik } from '../../src/cdk8s';
import { findUnwritable } from '../../src/cdk8s/writable';
import { CONTROL_PLANE_KEY } from '../../src/kube/well-known';
import { anyText, TRICKY_STRINGS } from '../kube/tricky-strings';
import { BUSYBOX_IMAGE, DNS_IP, eventually, useCluster } from './harness';

const ROOT = join(__dirname, '../..');
const cluster = useCluster({ nodes: ['cp1'] });
const yamlOf = (chart) => Yaml.stringify(...chart.toJson());

it('serves the cdk8s example, as `cdk8s synth` writes it, after one apply', async () => {
  const output = join(dirname(cluster.writeFile('empty', '')), 'dist');
  const env = { ...process.env, CDK8S_CHECK_UPGRADE: 'false', npm_config_update_notifier: 'false' };
  execFileSync('npx', ['cdk8s', 'synth', '--output', output], { cwd: ROOT, env, stdio: 'pipe' });
  expect((await cluster.kubectl(['apply', '--server-side', '--validate=strict', '-f', output])).stderr).toBe('');

  const limit = { timeoutSeconds: 120 };
  await cluster.rolloutStatus('deployment/coredns', 'kube-system', limit);
  await cluster.rolloutStatus('daemonset/traefik', 'traefik', limit);
  await cluster.rolloutStatus('deployment/cluster-web', 'default', limit);
  await eventually(async () => {
    const { stdout } = await cluster.run(['curl', '-sS', '-m5', '-H', 'Host: hello.example', cluster.nodeIp('cp1')]);
    expect(stdout).toBe('Hello from cdk8s-plus\n');
  });

  // The harness does not enforce policies, so this shows only that the policy picks the right pods at both ends.
  const { items: policies } = await cluster.get('networkpolicies', '-A');
  expect(policies.map(({ metadata }) => metadata.namespace)).toEqual(['default']);
  const { podSelector, egress } = policies[0].spec;
  const query = ({ matchLabels }) =>
    Object.entries(matchLabels)
      .map((pair) => pair.join('='))
      .join();
  const [web] = await cluster.pods(query(podSelector), 'default');
  const [dnsNamespace] = (await cluster.get('namespaces', '-l', query(egress[0].to[0].namespaceSelector))).items;
  expect(await cluster.pods(query(egress[0].to[0].podSelector), dnsNamespace.metadata.name)).toHaveLength(2);

  const lookup = ['dig', '+short', `@${DNS_IP}`, 'cluster-web-service.default.svc.cluster.local'];
  const address = await cluster.serviceIp('cluster-web-service');
  await eventually(async () => {
    expect((await cluster.run(lookup, { from: web.status.podIP })).stdout).toBe(`${address}\n`);
  });
});

it('takes a Secret and a ServiceAccount that were made before their namespace', async () => {
  const chart = Testing.chart();
  const metadata = { namespace: 'inner' };
  const pull = new kplus.DockerConfigSecret(chart, 'pull', { metadata, data: { auths: {} } });
  const account = new kplus.ServiceAccount(chart, 'account', { metadata });
  new Traefik(chart, 'inner', {
    name: 'inner',
    placement: { controlPlane: 'allow' },
    expose: { type: 'ClusterIP', address: 'inner.example' },
    replicas: 1,
    resources: { limits: { cpu: kplus.Cpu.millis(100) } },
    imagePullSecrets: [pull],
    serviceAccount: account,
  });
  expect((await cluster.apply(yamlOf(chart), { serverSide: true })).warnings).toEqual([]);
  await cluster.rolloutStatus('deployment/inner', 'inner', { timeoutSeconds: 120 });

  // Traefik can only have published its address if the account got a token and the roles.
  await cluster.deployEchoApp({ ingress: { className: 'inner' } });
  await eventually(async () => {
    expect((await cluster.get('ingress', 'echo')).status.loadBalancer.ingress).toEqual([{ hostname: 'inner.example' }]);
  });
});

it('places a real Helm chart and included YAML, which are Pending without the call', async () => {
  const helmExecutable = (await cluster.run('command -v helm')).stdout.trim();
  const pod = (name: string) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, labels: { app: name } },
    spec: {
      terminationGracePeriodSeconds: 1,
      containers: [{ name, image: BUSYBOX_IMAGE, command: ['sleep', '3600'] }],
    },
  });
  const chartOf = (name: string) => {
    const chart = Testing.chart();
    new Helm(chart, 'helm', { chart: join(__dirname, 'fixtures/place/chart'), releaseName: name, helmExecutable });
    new Include(chart, 'include', { url: cluster.writeFile(`${name}.yaml`, Yaml.stringify(pod(name))) });
    return chart;
  };
  const placed = chartOf('placed');
  placeWorkloads(placed, { placement: { controlPlane: 'require' } });
  await cluster.apply(`${yamlOf(placed)}---\n${yamlOf(chartOf('unplaced'))}`, { serverSide: true });

  await eventually(async () => {
    const pods = await cluster.pods('app=placed');
    expect(pods.map(({ spec, status }) => [spec.nodeName, status.phase])).toEqual(Array(2).fill(['cp1', 'Running']));
    expect(pods.every(({ spec }) => JSON.stringify(spec.affinity).includes(CONTROL_PLANE_KEY))).toBe(true);
    expect((await cluster.get('job', 'placed-hook')).status.succeeded).toBe(1);
    const messages = (await cluster.pods('app=unplaced')).map(({ status }) => status.conditions?.[0].message);
    expect(messages).toEqual(Array(2).fill(expect.stringContaining('untolerated taint')));
  });
});

describe('text that cdk8s writes', () => {
  /** What kubectl makes of the texts: `undefined` if it cannot parse them. */
  async function readBack(texts: string[]) {
    const input = Yaml.stringify({
      apiVersion: 'a/v1',
      kind: 'A',
      metadata: { name: 'a' },
      spec: texts.map((text) => ({ text })),
    });
    const args = ['patch', '--local', '--type=merge', '-p', '{}', '-f', '-', '-o', 'json'];
    const { status, stdout } = await cluster.tryKubectl(args, { input });
    return status === 0 ? JSON.parse(stdout).spec.map(({ text }) => text) : undefined;
  }

  it('reaches kubectl unchanged whenever we accept it', async () => {
    const texts = [...TRICKY_STRINGS, ...fc.sample(anyText, { seed: 1, numRuns: 10_000 })];
    const accepted = texts.filter((text) => findUnwritable(text).length === 0);
    expect(accepted.length).toBeGreaterThan(texts.length / 2);
    expect(await readBack(accepted)).toEqual(accepted);
  });

  it.each(['0o14', '1e_3', '0X1F', '0b-1', '\ta\nb', ' \n', 'a\x85b', 'a\u2028b'])(
    'is rightly refused for %j',
    async (text) => {
      expect(findUnwritable(text)).toHaveLength(1);
      expect(await readBack([text])).not.toEqual([text]);
    },
  );
});
