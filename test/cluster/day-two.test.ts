// Runs the commands of docs/operations.md.
import { snippetsIn } from '../support/snippets';
import { eventually, useCluster } from './harness';
import { operatorOf } from './support/operator';

const cluster = useCluster({ nodes: ['cp1', 'cp2', 'worker1'] });
const { type, tryType, status, writeConfig } = operatorOf(cluster);

const OURS = '-A -l app.kubernetes.io/managed-by=kube-addons';
const SMALL = { replicas: 1, drainSeconds: 1 };
const coreDns = { clusterIP: '10.96.0.10', ...SMALL };
const traefik = { expose: { type: 'LoadBalancer' }, ...SMALL };
const APPLY = 'kubectl apply --server-side -f -';
const PRUNE = `KUBECTL_APPLYSET=true ${APPLY} --prune --applyset=applysets.kube-addons.local/addons`;

let configs = 0;
const fileOf = (config: object) => writeConfig(`config-${++configs}`, config);
const synth = (config: object, flags = '') => `kube-addons synth ${fileOf(config)} --live ${flags}`;

/** The names of our objects, of every kind that the cluster has, except those that go with an owner. */
async function ourObjects() {
  const kinds =
    'kubectl api-resources --verbs=list -o name | grep -vE "^(pods|replicasets|endpoint|controllerrev)" | paste -sd,';
  return (await type(`kubectl get "$(${kinds})" ${OURS} -o name`)).stdout.split('\n').filter(Boolean).sort();
}

async function followStatus(config: object) {
  const { findings } = await status(fileOf(config));
  const tidying = findings.filter(({ rule }) => rule === 'leftovers' || rule === 'shared-namespace');
  await type(tidying.flatMap(({ commands }) => commands).join(' && '));
  return findings;
}

afterEach(async () => {
  await type(
    `kubectl delete deployments,daemonsets,services,pdb,hpa,ingressclasses,clusterroles,clusterrolebindings ${OURS}`,
  );
  await type('kubectl -n kube-system delete serviceaccount/coredns --ignore-not-found');
  await type('kubectl delete namespace traefik --ignore-not-found');
});

test('synth --live gives nothing to apply when something is missing, and says what it could not check', async () => {
  const needy = { traefik: { ...traefik, providers: { crd: true }, tls: { secretName: 'absent' } } };
  const refused = await tryType(`${synth(needy)} | ${APPLY}`);
  expect(refused.stderr).toMatch(/error missing-crd[^]*error missing-secret|error missing-secret[^]*error missing-crd/);
  expect([refused.status, await ourObjects()]).toEqual([1, []]);

  await type(
    'kubectl create clusterrole few --verb=list --resource=nodes,namespaces,pods && kubectl create clusterrolebinding few --clusterrole=few --user=few',
  );
  const kubeconfig = cluster.writeFile('few.kubeconfig', '');
  await type(`kubectl config view --raw -o json | jq '.users[0].user.as = "few"' >${kubeconfig}`);
  const limited = await type(
    `KUBECONFIG=${kubeconfig} ${synth({ traefik: { ...traefik, tls: { secretName: 'absent' } } })}`,
  );
  expect(limited.stderr.replace(/\s+/g, ' ')).toMatch(
    /You have no permission to read these, so nothing was checked .* secrets in traefik/,
  );
  expect(limited.stdout).toContain('kind: Deployment');
});

test('a change is previewed, shows as drift, and is rolled back with its Service', async () => {
  const [before, after] = [{ traefik }, { traefik: { ...traefik, entryPoints: { ssh: { port: 2222 } } } }];
  const ports = async () => (await cluster.get('service/traefik', '-n', 'traefik')).spec.ports.map(({ port }) => port);
  const drifted = async (config: object) =>
    (await status(fileOf(config))).findings.filter(({ rule }) => rule === 'drift').map(({ object }) => object);
  await type(`${synth(before)} | ${APPLY}`);

  const preview = await tryType(`${synth(after)} | kubectl diff --server-side -f -`);
  expect(preview).toMatchObject({ status: 1, stdout: expect.stringMatching(/^\+ +port: 2222$/m) });
  expect(await ports()).toEqual([80, 443]);

  await type(`${synth(after)} | ${APPLY}`);
  expect(await ports()).toEqual([80, 443, 2222]);
  expect([await drifted(after), await drifted(before)]).toEqual([
    [],
    ['Service traefik/traefik', 'Deployment traefik/traefik'],
  ]);

  await type(`${synth(before)} | ${APPLY}`);
  expect(await ports()).toEqual([80, 443]);
  expect(await type(`${synth(before)} | kubectl diff --server-side -f -`)).toMatchObject({ stdout: '' });
});

test("an apply set prunes, but neither the only DNS nor a namespace that holds someone else's objects", async () => {
  const [definition, parent] = snippetsIn('yaml').filter(({ page }) => page === 'docs/operations.md');
  await cluster.apply(definition!.code);
  await cluster.kubectl(['wait', '--for=condition=Established', 'crd/applysets.kube-addons.local']);
  await cluster.apply(parent!.code);
  await type(`${synth({ coreDns, traefik: { ...traefik, networkPolicy: true } })} | ${PRUNE}`);
  expect((await type(`${synth({ coreDns, traefik })} | ${PRUNE}`)).stdout).toContain(
    'networkpolicy.networking.k8s.io/traefik pruned',
  );
  expect(await tryType(synth({ traefik }))).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('error only-dns'),
  });

  await type('kubectl -n traefik create secret generic mine');
  const refused = await tryType(synth({ coreDns }));
  expect(refused).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('secret/mine') });
  await type(/^ +(kubectl label .*)$/m.exec(refused.stderr)![1]!);
  await type(`${synth({ coreDns })} | ${PRUNE}`);
  expect((await ourObjects()).filter((name) => name.includes('traefik'))).toEqual([]);
  await cluster.get('secret/mine', '-n', 'traefik');
});

test('switching every feature off, then every add-on, and following status leaves nothing behind', async () => {
  await cluster.installCrds('gateway-api', 'servicemonitor', 'traefik');
  await type(`${synth({ coreDns, traefik })} | ${APPLY}`);
  const plain = await ourObjects();

  const optional = { serviceMonitor: true, networkPolicy: true, replicas: undefined };
  const everything = {
    coreDns: { ...coreDns, ...optional, autoscaler: true },
    traefik: [
      {
        ...traefik,
        ...optional,
        hpa: { minReplicas: 1, maxReplicas: 2 },
        providers: { crd: true, gatewayApi: true, ingressNginx: true },
        dashboard: true,
      },
      // Its pods never start, for want of a volume, so it asks no authority.
      {
        ...traefik,
        name: 'second',
        namespace: 'traefik',
        watchNamespaces: ['default'],
        acme: { server: 'https://127.0.0.1:1/' },
      },
    ],
  };
  await type(`kube-addons synth ${fileOf(everything)} | ${APPLY} --force-conflicts`);
  expect((await ourObjects()).length).toBeGreaterThan(plain.length + 20);
  expect(
    (await status(fileOf(everything))).findings.filter(({ rule }) => /drift|not-applied|leftovers/.test(rule)),
  ).toEqual([]);

  await type(`${synth({ coreDns, traefik })} | ${APPLY} --force-conflicts`);
  await followStatus({ coreDns, traefik });
  expect(await ourObjects()).toEqual(plain);
  await eventually(async () => expect((await status(fileOf({ coreDns, traefik }))).findings).toEqual([]), {
    timeoutMs: 90_000,
  });

  const findings = await followStatus({ coreDns: false, traefik: false });
  expect(findings.map(({ rule }) => rule)).toEqual(['only-dns', 'leftovers']);
  expect(await ourObjects()).toEqual([]);
});
