import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { useCluster } from './harness';
import { operatorOf } from './support/operator';
import { bothServices, expectNoLoss, install, OUR_PODS, settled } from './support/stack';

const RELEASE = join(__dirname, 'fixtures/release-0.1');
const KINDS = 'all,serviceaccounts,clusterroles,clusterrolebindings,pdb,networkpolicies,ingressclasses,namespaces';

const cluster = useCluster({ nodes: ['cp1', 'cp2', 'worker1'] });
const operator = operatorOf(cluster);

async function identities() {
  const { items } = await cluster.get(KINDS, '-A', '-l', OUR_PODS);
  const of = (objects) => objects.map(({ kind, metadata }) => `${kind}/${metadata.name} ${metadata.uid}`);
  return {
    pods: of(items.filter(({ kind }) => kind === 'Pod')),
    others: of(items.filter(({ kind }) => kind !== 'Pod' && kind !== 'ReplicaSet')),
  };
}

test("release 0.1's YAML upgrades to ours in place, and no lookup or request is lost", async () => {
  await cluster.image('coredns', 'registry.k8s.io/coredns/coredns:v1.14.7');
  await cluster.image('traefik', 'docker.io/library/traefik:v3.7.11');
  const [app] = await Promise.all([
    cluster.deployEchoApp({ ingress: { className: 'traefik' } }),
    install(cluster, readFileSync(join(RELEASE, 'manifests.yaml'), 'utf8')),
  ]);
  const before = await identities();

  const report = await cluster.underLoad({ ...(await bothServices(cluster, app.host)), tailMs: 2000 }, async () => {
    await operator.type(`kube-addons synth ${RELEASE}/addons.yaml --live | kubectl apply --server-side -f -`);
    await settled(cluster);
  });

  expectNoLoss(report);
  const after = await identities();
  expect(after.others).toEqual(before.others);
  expect(after.pods.filter((pod) => !before.pods.includes(pod))).toHaveLength(4);
  expect((await operator.status(`${RELEASE}/addons.yaml`)).findings).toEqual([]);
});
