import { ApiObject, App, Chart, JsonPatch, Lazy, YamlOutputType } from 'cdk8s';
import { Construct } from 'constructs';
import { parseAllDocuments } from 'yaml';
import { renderCoreDns, renderTraefik } from '../../src';
import { CoreDns, IngressGce, Traefik } from '../../src/cdk8s';
import { errorsOf, only, podOf } from '../support/objects';
import { ADDONS, captureWarnings, DNS, GCE, newChart, synth, TRAEFIK } from './support';

const printed = captureWarnings();
const CLUSTER_KINDS = ['Namespace', 'ClusterRole', 'ClusterRoleBinding', 'IngressClass', 'GatewayClass'];

describe.each(ADDONS)('%s', (_, Addon, render, props) => {
  it.each(['default', 'allow', 'prefer', 'require', 'avoid'])(
    "writes the renderer's objects with %s",
    (controlPlane) => {
      const given = {
        ...props,
        placement: { controlPlane },
        annotations: { a: 'on' },
        createNamespace: true,
        namespace: 'x',
      };
      const app = new App();
      const addon = new Addon(new Chart(app, 'chart'), 'addon', given);
      const written = parseAllDocuments(app.synthYaml(), { version: '1.1' }).map((document) => document.toJS());
      expect({ objects: written, warnings: addon.warnings }).toEqual(render(given));
    },
  );

  it('has plain ApiObjects as children, named by the roles that patch knows', () => {
    const addon = new Addon(newChart(), 'addon', props);
    const roles = Object.keys(addon.objects);
    expect(addon.node.children.map((child) => [child.node.id, child.constructor])).toEqual(
      roles.map((role) => [role, ApiObject]),
    );
    const patch = Object.fromEntries(
      roles.map((role) => [role, [{ op: 'add', path: '/metadata/labels/role', value: role }]]),
    );
    expect(render({ ...props, patch }).objects.map(({ metadata }) => metadata.labels.role)).toEqual(roles);
    expect(ApiObject.of(addon)).toBe(addon.workload);
  });

  it('tells its namespace, account and selector', () => {
    const { workload, namespace, serviceAccountName, selector } = new Addon(newChart(), 'addon', props);
    const { metadata, spec } = workload.toJson();
    expect([namespace, serviceAccountName, selector]).toEqual([
      metadata.namespace,
      spec.template.spec.serviceAccountName,
      spec.selector.matchLabels,
    ]);
  });

  it('is the same after being renamed or moved', () => {
    const [before, after] = [new App(), new App()];
    new Addon(new Chart(before, 'one'), 'first', props);
    new Addon(new Construct(new Chart(after, 'two', { disableResourceNameHashes: true }), 'inner'), 'second', props);
    expect(after.synthYaml()).toBe(before.synthYaml());
  });

  it("puts the chart's labels on objects, and nowhere else, without replacing ours", () => {
    const chart = newChart({ labels: { team: 'net', 'app.kubernetes.io/name': 'theirs' } });
    new Addon(chart, 'addon', props);
    const { objects } = render(props);
    for (const { metadata } of objects) metadata.labels.team = 'net';
    expect(chart.toJson()).toEqual(objects);
  });

  it('gives cluster-scoped objects no namespace', () => {
    const addon = new Addon(newChart({ namespace: 'apps' }), 'addon', {
      ...props,
      namespace: 'own',
      createNamespace: true,
    });
    const children = Object.values<ApiObject>(addon.objects).filter(({ kind }) => CLUSTER_KINDS.includes(kind));
    expect(children.length).toBeGreaterThanOrEqual(3);
    for (const child of children) {
      expect(child.metadata.namespace).toBeUndefined();
      expect(child.toJson().metadata).not.toHaveProperty('namespace');
    }
    expect(addon.workload.toJson().metadata.namespace).toBe('own');
  });

  it('keeps every field that a JSON patch adds, and all the others', () => {
    const chart = newChart();
    const added = { resources: { limits: { cpu: '1' } }, supplementalGroupsPolicy: 'Strict', hostPID: false };
    const { workload } = new Addon(chart, 'addon', props);
    for (const [key, value] of Object.entries(added))
      workload.addJsonPatch(JsonPatch.add(`/spec/template/spec/${key}`, value));
    const expected = render(props);
    Object.assign(podOf(expected), added);
    expect(chart.toJson()).toEqual(expected.objects);
  });

  it('throws every mistake at once, under its path, and leaves nothing in the chart', () => {
    const chart = newChart();
    const given = { ...props, replicsa: 2, image: Lazy.any({ produce: () => 'a' }), labels: { a: 'b c' } };
    expect(errorsOf(() => new Addon(chart, 'addon', given)).sort()).toEqual([
      'chart/addon: image: is a Lazy value, but props are checked at once. Give the value itself.',
      expect.stringMatching(/^chart\/addon: labels.a: /),
      expect.stringMatching(/^chart\/addon: replicsa: .*Did you mean replicas\?/),
    ]);
    expect(chart.node.children).toEqual([]);
  });
});

describe('values for neighbours', () => {
  it('come from CoreDns', () => {
    const dns = new CoreDns(newChart(), 'dns', { ...DNS, cluster: { distribution: 'k3s' } });
    expect(dns).toMatchObject({ serviceName: 'kube-dns', clusterIP: '10.43.0.10', namespace: 'kube-system' });
    expect(dns.service.kind).toBe('Service');
    expect(new CoreDns(newChart(), 'dns').clusterIP).toBeUndefined();
  });

  it('come from Traefik', () => {
    const named = new Traefik(newChart(), 'a', { ...TRAEFIK, name: 'edge', ingressClass: { name: 'public' } });
    expect(named).toMatchObject({ serviceName: 'edge', ingressClassName: 'public', gatewayClassName: undefined });
    const gateway = new Traefik(newChart(), 'b', { ...TRAEFIK, providers: { ingress: false, gatewayApi: true } });
    expect(gateway).toMatchObject({ ingressClassName: undefined, gatewayClassName: 'traefik' });
  });

  it('come from IngressGce', () => {
    const chart = newChart();
    const gce = new IngressGce(chart, 'gce', GCE);
    expect(gce.defaultBackendService.toJson()).toEqual(only(synth(chart), 'Service', gce.defaultBackendServiceName));
  });

  it('follow the patch prop', () => {
    const patch = { service: [{ op: 'replace', path: '/spec/clusterIP', value: '10.96.0.53' }] } as const;
    expect(new CoreDns(newChart(), 'dns', { ...DNS, patch }).clusterIP).toBe('10.96.0.53');
  });
});

describe('namespaces', () => {
  it.each(ADDONS.slice(1))(
    "%s takes the chart's as if it had been given, and does not create it",
    (_, Addon, render, props) => {
      const chart = newChart({ namespace: 'apps' });
      const addon = new Addon(chart, 'addon', props);
      expect(chart.toJson()).toEqual(render({ ...props, namespace: 'apps' }).objects);
      expect(addon.objects.namespace).toBeUndefined();
    },
  );

  it("CoreDns ignores the chart's", () => {
    const chart = newChart({ namespace: 'apps' });
    new CoreDns(chart, 'dns', DNS);
    expect(chart.toJson()).toEqual(renderCoreDns(DNS).objects);
  });

  it('come first even when something earlier depends on one child', () => {
    const chart = newChart();
    const early = new ApiObject(chart, 'early', { apiVersion: 'v1', kind: 'ConfigMap' });
    early.addDependency(new Traefik(chart, 'traefik', TRAEFIK).workload);
    expect(
      chart
        .toJson()
        .map(({ kind }) => kind)
        .slice(0, 3),
    ).toEqual(['Namespace', 'Deployment', 'ConfigMap']);
  });

  it('are refused where a file per resource would lose a Role', () => {
    const chart = () => newChart({}, { yamlOutputType: YamlOutputType.FILE_PER_RESOURCE });
    expect(errorsOf(() => new Traefik(chart(), 't', TRAEFIK))).toEqual([]);
    expect(errorsOf(() => new Traefik(chart(), 't', { ...TRAEFIK, watchNamespaces: ['shop'] }))).toEqual([
      expect.stringMatching(/^chart\/t: Role .* is in several namespaces.*FILE_PER_CHART/),
    ]);
  });
});

it('prints each warning once, however many charts are synthesized and however often', () => {
  const app = new App();
  const dns = new CoreDns(new Chart(app, 'a'), 'dns');
  new Chart(app, 'b');
  app.synthYaml();
  app.synthYaml();
  expect(dns.warnings).toEqual([expect.stringMatching(/^clusterIP: is not set/)]);
  expect(printed).toEqual([`warning: a/dns: ${dns.warnings[0]}`]);
});

it('neither changes the props nor follows later changes to them', () => {
  const chart = newChart({ namespace: 'apps' });
  const props = { ...TRAEFIK, labels: { a: 'b' } };
  new Traefik(chart, 't', props);
  expect(props).toEqual({ ...TRAEFIK, labels: { a: 'b' } });
  const expected = renderTraefik({ ...props, namespace: 'apps' }).objects;
  props.labels.a = 'c';
  expect(chart.toJson()).toEqual(expected);
});

it('explains props that are missing or hold themselves', () => {
  expect(errorsOf(() => new Traefik(newChart(), 't', undefined as any))).toEqual([
    expect.stringMatching(/^chart\/t: /),
  ]);
  const labels: any = {};
  labels.self = labels;
  expect(errorsOf(() => new CoreDns(newChart(), 'd', { labels }))).toEqual([
    'chart/d: labels: has a circular reference. Give plain values.',
  ]);
});
