import * as k8s from '@pulumi/kubernetes';
import * as pulumi from '@pulumi/pulumi';
import { coreDns } from '../../src/addons/coredns';
import { ingressGce } from '../../src/addons/ingress-gce';
import { traefik } from '../../src/addons/traefik';
import { formatProblem } from '../../src/kube/problems';
import { CoreDns, IngressGce, Traefik } from '../../src/pulumi';
import { renderAddon } from '../../src/workload/render';
import { computed, GCE, runProgram, serialized, UNKNOWN } from './support';

const cluster = { distribution: 'kubeadm' } as const;
const expose = { type: 'HostPort', address: 'edge.example' } as const;
const monitored = { serviceMonitor: true, networkPolicy: true };
const providers = { gatewayApi: { gateway: true }, ingressNginx: true };

const CASES: [string, any, any, object][] = [
  ['CoreDns', CoreDns, coreDns, {}],
  ['CoreDns', CoreDns, coreDns, { cluster, autoscaler: true, placement: { controlPlane: 'require' }, ...monitored }],
  ['Traefik', Traefik, traefik, { expose, kind: 'DaemonSet', watchNamespaces: ['apps'], providers }],
  ['Traefik', Traefik, traefik, { expose: { type: 'LoadBalancer' }, hpa: { maxReplicas: 4 }, ...monitored }],
  ['IngressGce', IngressGce, ingressGce, GCE],
];

describe.each(CASES)('%s, case %#', (kind, Component, addon, props) => {
  const { roles, warnings } = renderAddon(addon, props);

  test.each([true, false])("registers the renderer's objects and warnings (preview: %s)", async (preview) => {
    const run = await runProgram(() => new Component('it', props), { preview });
    expect(run.named('it').type).toBe(`kube-addons:index:${kind}`);
    expect(Object.fromEntries(run.children.map(({ name, inputs }) => [name, inputs]))).toEqual(
      Object.fromEntries(Object.entries(roles).map(([role, object]) => [`it-${role}`, object])),
    );
    expect(new Set(run.children.map(({ parent }) => parent))).toEqual(new Set(['it']));
    expect(run.warnings).toEqual(warnings.map(formatProblem));
  });

  test('only the kinds of a CRD are untyped', async () => {
    const { result } = await runProgram(() => new Component('it', props));
    for (const [role, object] of Object.entries(roles)) {
      const isCustom = ['ServiceMonitor', 'Gateway', 'GatewayClass'].includes(object.kind);
      expect(result.resources[role].constructor.name).toBe(isCustom ? 'CustomResource' : object.kind);
    }
  });

  test('the namespace comes first, access before the pods, and the pods before their Services', async () => {
    const { children, named } = await runProgram(() => new Component('it', props));
    for (const { inputs, dependsOn } of children) {
      if (roles.namespace && inputs.metadata.namespace) expect(dependsOn).toContain('it-namespace');
    }
    expect(named('it-workload').dependsOn).toEqual(
      expect.arrayContaining(['it-serviceAccount', 'it-clusterRoleBinding']),
    );
    expect(named('it-clusterRoleBinding').dependsOn).toEqual(['it-clusterRole', 'it-serviceAccount']);
    for (const { name, dependsOn } of children.filter(({ inputs }) => inputs.kind === 'Service')) {
      expect(dependsOn).toContain(name === 'it-defaultBackendService' ? 'it-defaultBackend' : 'it-workload');
    }
  });
});

test("ingress-gce starts after its default backend's Service", async () => {
  const { named } = await runProgram(() => new IngressGce('gce', GCE));
  expect(named('gce-workload').dependsOn).toContain('gce-defaultBackendService');
});

test('children honour provider, parent, dependsOn, protect, timeouts and transformations', async () => {
  const { children, registered, named, result } = await runProgram(() => {
    const parent = new pulumi.ComponentResource('test:index:Platform', 'platform');
    const provider = new k8s.Provider('mine', { renderYamlToDirectory: 'unused' });
    const slow = pulumi.output(new Promise<string>((resolve) => setTimeout(resolve, 50, 'cni')));
    const cni = new pulumi.CustomResource('test:index:Cni', 'cni', { slow });
    const mark: pulumi.ResourceTransformation = ({ props, opts }) =>
      props.metadata && { props: { ...props, metadata: { ...props.metadata, finalizers: ['a.example/b'] } }, opts };
    const opts = { parent, provider, dependsOn: [cni], protect: true, customTimeouts: { create: '2m' } };
    return new CoreDns('dns', { cluster }, { ...opts, transformations: [mark] });
  });
  expect(named('dns')).toMatchObject({ parent: 'platform', dependsOn: ['cni'] });
  expect(children).toHaveLength(6);
  for (const child of children) {
    expect(child).toMatchObject({ protect: true, createTimeout: '2m', provider: expect.stringContaining('::mine::') });
    expect(child.inputs.metadata.finalizers).toEqual(['a.example/b']);
    expect(registered.indexOf(child)).toBeGreaterThan(registered.indexOf(named('cni')));
  }
  expect((await serialized({ urn: result.workload.urn })).urn).toMatch(
    /kube-addons:index:CoreDns\$kubernetes:apps\/v1:Deployment::dns-workload$/,
  );
});

describe('outputs', () => {
  test.each([true, false])('fixed names and addresses are known (preview: %s)', async (preview) => {
    const { result } = await runProgram(
      () => ({
        dns: new CoreDns('dns', { cluster }),
        edge: new Traefik('edge', { expose, providers, ingressClass: { name: 'public' } }),
        gce: new IngressGce('gce', GCE),
      }),
      { preview },
    );
    const { dns, edge, gce } = result;
    expect(
      await serialized({
        dns: [dns.namespace, dns.serviceName, dns.serviceAccountName, dns.clusterIP],
        edge: [edge.namespace, edge.serviceName, edge.ingressClassName, edge.gatewayClassName, edge.address],
        gce: [gce.namespace, gce.serviceAccountName, gce.defaultBackendServiceName],
      }),
    ).toEqual({
      dns: ['kube-system', 'kube-dns', 'coredns', '10.96.0.10'],
      edge: ['traefik', 'traefik', 'public', 'traefik', 'edge.example'],
      gce: ['ingress-gce', 'ingress-gce', 'ingress-gce-default-backend'],
    });
  });

  test.each([
    [true, [UNKNOWN, UNKNOWN]],
    [false, ['10.96.7.7', '203.0.113.80']],
  ])('addresses that the cluster chooses come from the Service (preview: %s)', async (preview, expected) => {
    const { result } = await runProgram(
      () => [new CoreDns('dns').clusterIP, new Traefik('edge', { expose: { type: 'LoadBalancer' } }).address],
      { preview },
    );
    expect((await serialized({ result })).result).toEqual(expected);
  });

  test('an Ingress waits for Traefik, and the Secret that Traefik mounts does not', async () => {
    const { named } = await runProgram(() => {
      const edge = new Traefik('edge', { expose, tls: { secretName: 'cert' } });
      new k8s.core.v1.Secret('cert', { metadata: { name: 'cert', namespace: edge.namespace } });
      new k8s.networking.v1.Ingress('app', { spec: { ingressClassName: edge.ingressClassName } });
    });
    expect(named('cert').dependsOn).toEqual(['edge-namespace']);
    expect(named('app').dependsOn).toEqual(['edge-ingressClass', 'edge-service']);
  });
});

describe('a Corefile edit', () => {
  const run = (upstream: string) =>
    runProgram(() => new CoreDns('dns', { cluster, autoscaler: true, upstreams: [computed(upstream, 'resolver')] }));

  test("changes only the pod template's annotations, which never force a replacement", async () => {
    const [before, after] = [await run('10.0.0.2'), await run('10.0.0.3')];
    const annotationsOf = ({ named }: typeof before) => named('dns-workload').inputs.spec.template.metadata.annotations;
    expect(JSON.stringify(annotationsOf(after))).toContain('forward . 10.0.0.3');
    expect(annotationsOf(after)).not.toEqual(annotationsOf(before));
    Object.assign(annotationsOf(after), annotationsOf(before));
    for (const { name, inputs } of before.children) expect(after.named(name).inputs).toEqual(inputs);
  });

  test('has no ConfigMap in its way, and no name depends on the upstream', async () => {
    const { named, children } = await run('10.0.0.2');
    const workload = named('dns-workload');
    expect(workload.dependsOn).toEqual(['dns-clusterRole', 'dns-clusterRoleBinding', 'dns-serviceAccount', 'resolver']);
    expect(workload.inputsDependOn).toMatchObject({ metadata: [], spec: ['resolver'] });
    expect(JSON.stringify(workload.inputs.spec.template.spec.volumes)).not.toContain('configMap');
    expect(children.filter(({ dependsOn }) => dependsOn.includes('resolver'))).toEqual([workload]);
    expect(named('dns-autoscaler').dependsOn).toEqual(expect.arrayContaining(['dns-autoscalerConfig', 'dns-workload']));
  });
});

describe('takeOver', () => {
  const props = { cluster, autoscaler: true, networkPolicy: true };
  const retained = ({ children }: any) =>
    children.flatMap(({ name, retainOnDelete }: any) => (retainOnDelete ? [name.slice(4)] : [])).sort();

  test('forces our fields, and keeps through a destroy what DNS needs to answer', async () => {
    const run = await runProgram(() => new CoreDns('dns', { ...props, takeOver: true }));
    const annotations = { 'pulumi.com/patchForce': 'true' };
    for (const [role, object] of Object.entries(renderAddon(coreDns, props).roles)) {
      expect(run.named(`dns-${role}`).inputs).toEqual({ ...object, metadata: { ...object.metadata, annotations } });
    }
    expect(retained(run).join()).toBe(
      'clusterRole,clusterRoleBinding,disruptionBudget,service,serviceAccount,workload',
    );
  });

  test('nothing is kept without it, or once retainOnDelete is false', async () => {
    expect(retained(await runProgram(() => new CoreDns('dns', props)))).toEqual([]);
    const released = await runProgram(
      () => new CoreDns('dns', { ...props, takeOver: true }, { retainOnDelete: false }),
    );
    expect(retained(released)).toEqual([]);
  });
});
