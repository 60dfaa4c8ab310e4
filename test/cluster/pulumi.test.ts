import * as pulumi from '@pulumi/pulumi';
import { CoreDns, IngressGce, Traefik } from '../../src/pulumi';
import { computed, GCE, type Registered, runProgram } from '../pulumi/support';
import { DNS_IP, eventually, parseEcho, useCluster } from './harness';

const cluster = useCluster({ nodes: ['cp1', 'cp2'] });
const common = {
  cluster: { distribution: 'kubeadm' },
  placement: { controlPlane: 'require' },
  drainSeconds: 1,
} as const;

/** What the provider does: applies each resource's inputs once its dependencies are ready, and waits for it. */
async function up(children: Registered[]): Promise<void> {
  const done = new Map<string, Promise<void>>();
  const create = async ({ inputs, dependsOn }: Registered): Promise<void> => {
    await Promise.all(dependsOn.map((name) => done.get(name)));
    const { name, namespace, annotations } = inputs.metadata;
    const force = annotations?.['pulumi.com/patchForce'] === 'true' ? ['--force-conflicts'] : [];
    await cluster.apply(inputs, { serverSide: true, flags: ['--field-manager=pulumi-kubernetes-test', ...force] });
    if (inputs.kind === 'Deployment')
      await cluster.rolloutStatus(`deployment/${name}`, namespace, { timeoutSeconds: 120 });
    if (inputs.kind !== 'Service') return;
    await eventually(async () => {
      const { subsets } = await cluster.get('endpoints', name, '-n', namespace);
      expect(subsets[0].addresses.length).toBeGreaterThan(0);
    });
  };
  // A resource is registered only after those that it depends on.
  for (const child of children) done.set(child.name, create(child));
  await Promise.all(done.values());
}

const dns = (address: string) =>
  new CoreDns('dns', {
    ...common,
    takeOver: true,
    image: computed('registry.k8s.io/coredns/coredns:v1.8.4'),
    clusterIP: computed(DNS_IP),
    hosts: { 'vault.test': pulumi.secret(address) },
  });
const answersFor = async (name: string) => (await cluster.dig(DNS_IP, name)).answers;
const dnsUid = async () => (await cluster.get('deployment/coredns', '-n', 'kube-system')).metadata.uid;

test("the registered inputs take over kubeadm's DNS, serve, and survive an edit and a destroy", async () => {
  await cluster.installKubeadmDns();
  const uid = await dnsUid();
  const address = cluster.nodeIp('cp1');

  const first = await runProgram(() => {
    dns('192.0.2.7');
    new Traefik('edge', { ...common, expose: { type: 'HostPort', address: computed(address) } });
  });
  const [app] = await Promise.all([cluster.deployEchoApp({ ingress: { className: 'traefik' } }), up(first.children)]);
  await eventually(async () => expect(await answersFor('vault.test')).toEqual(['192.0.2.7']));
  await eventually(async () => expect(await answersFor(app.serviceName)).toEqual([app.serviceIp]));
  await eventually(async () => {
    const { body } = await cluster.request(`http://${address}/hello`, { host: app.host });
    expect(parseEcho(body)).toMatchObject({ app: app.name, path: '/hello' });
    // What Pulumi waits for in an Ingress.
    expect((await cluster.get('ingress', app.name)).status.loadBalancer.ingress).toEqual([{ ip: address }]);
  });

  const edited = await runProgram(() => dns('192.0.2.8'));
  await up(edited.children);
  await eventually(async () => expect(await answersFor('vault.test')).toEqual(['192.0.2.8']));
  expect(await dnsUid()).toBe(uid);

  const all = [...edited.children, ...first.children.filter(({ parent }) => parent === 'edge')];
  await cluster.delete(all.filter(({ retainOnDelete }) => !retainOnDelete).map(({ inputs }) => inputs));
  // New pods, to show that the account and its role are still there too.
  await cluster.kubectl(['delete', 'pods', '-n', 'kube-system', '-l', 'k8s-app=kube-dns']);
  await eventually(async () => expect(await answersFor(app.serviceName)).toEqual([app.serviceIp]));
});

test("the API server admits ingress-gce's registered inputs", async () => {
  const { objects } = await runProgram(() => new IngressGce('gce', { ...GCE, project: computed('my-project') }));
  const { warnings, stdout } = await cluster.apply(objects, { serverSide: true });
  expect(warnings).toEqual([]);
  expect(stdout.trim().split('\n')).toHaveLength(objects.length);
});
