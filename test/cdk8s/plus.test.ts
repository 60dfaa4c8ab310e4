import { ApiObject, Chart, Size } from 'cdk8s';
import * as plus27 from 'cdk8s-plus-27';
import * as plus33 from 'cdk8s-plus-33';
import { renderCoreDns, renderIngressGce, renderTraefik } from '../../src';
import { CoreDns, IngressGce, Traefik } from '../../src/cdk8s';
import { containerOf, errorsOf, only, podOf } from '../support/objects';
import { captureWarnings, DNS, GCE, newChart, synth, TRAEFIK } from './support';

const printed = captureWarnings();
const jsonOf = ({ objects }) => Object.values<ApiObject>(objects).map((object) => object.toJson());

describe.each([
  ['cdk8s-plus-27', plus27],
  ['cdk8s-plus-33', plus33],
])('with %s', (_, kplus: any) => {
  const inNamespace = (namespace: string) => ({ metadata: { namespace } });
  const webIn = (chart: Chart) =>
    new kplus.Deployment(chart, 'web', { containers: [{ image: 'web', portNumber: 80 }] });

  it('Traefik takes Secrets, a ServiceAccount, Cpu and Size as it takes their plain forms', () => {
    const chart = newChart({ namespace: 'edge' });
    const tls = new kplus.TlsSecret(chart, 'tls', { tlsCert: 'a', tlsKey: 'b' });
    const account = new kplus.ServiceAccount(chart, 'account');
    const traefik = new Traefik(chart, 'traefik', {
      ...TRAEFIK,
      tls: { secretName: tls },
      serviceAccount: account,
      imagePullSecrets: [kplus.Secret.fromSecretName(chart, 'pull', 'pull'), 'other'],
      resources: {
        requests: { cpu: kplus.Cpu.millis(250), memory: Size.gibibytes(0.5) },
        limits: { cpu: kplus.Cpu.units(1), memory: Size.gibibytes(1), 'ephemeral-storage': Size.mebibytes(100) },
      },
      volumes: [{ name: 'scratch', emptyDir: { sizeLimit: kplus.k8s.Quantity.fromString('1Mi') } }],
    });
    const plain = renderTraefik({
      ...TRAEFIK,
      namespace: 'edge',
      tls: { secretName: tls.name },
      serviceAccount: { name: account.name, create: false },
      imagePullSecrets: ['pull', 'other'],
      resources: {
        requests: { cpu: '250m', memory: '512Mi' },
        limits: { cpu: 1, memory: '1Gi', 'ephemeral-storage': '100Mi' },
      },
      volumes: [{ name: 'scratch', emptyDir: { sizeLimit: '1Mi' } }],
    });
    expect([jsonOf(traefik), printed]).toEqual([plain.objects, []]);
    // cdk8s-plus turns the token off on the account, and only the pod can turn it back on.
    expect(podOf(synth(chart)).automountServiceAccountToken).toBe(true);
  });

  it('CoreDns takes a ConfigMap, and Cpu for its autoscaler', () => {
    const chart = newChart();
    const zone = new kplus.ConfigMap(chart, 'zone', inNamespace('kube-system'));
    const propsWith = (configMap, cpu, volume) => ({
      ...DNS,
      files: { 'a.db': { configMap } },
      autoscaler: { resources: { requests: { cpu } } },
      volumes: [{ name: 'more', configMap: volume }],
    });
    const dns = new CoreDns(chart, 'dns', propsWith(zone, kplus.Cpu.millis(15), zone));
    expect(jsonOf(dns)).toEqual(renderCoreDns(propsWith(zone.name, '15m', { name: zone.name })).objects);
  });

  it('IngressGce takes a Secret, and Size for its default backend', () => {
    const chart = newChart();
    const key = new kplus.Secret(chart, 'key', inNamespace('ingress-gce'));
    const propsWith = (secretName, memory) => ({
      ...GCE,
      credentials: { type: 'Secret', secretName } as const,
      defaultBackend: { ...GCE.defaultBackend, resources: { limits: { memory } } },
    });
    const gce = new IngressGce(chart, 'gce', propsWith(key, Size.mebibytes(96)));
    expect(jsonOf(gce)).toEqual(renderIngressGce(propsWith(key.name, '96Mi')).objects);
    expect(
      chart
        .toJson()
        .map(({ kind }) => kind)
        .slice(0, 2),
    ).toEqual(['Namespace', 'Secret']);
  });

  it('equal amounts in different units are guaranteed', () => {
    const chart = newChart();
    const requests = { cpu: kplus.Cpu.units(0.1), memory: Size.kibibytes(131_072) };
    const limits = { cpu: kplus.Cpu.millis(100), memory: Size.mebibytes(128) };
    new CoreDns(chart, 'dns', { ...DNS, resources: { requests, limits, qos: 'guaranteed' } });
    const amounts = { cpu: '100m', memory: '128Mi' };
    expect(containerOf(synth(chart)).resources).toEqual({ requests: amounts, limits: amounts });
  });

  it('amounts that it does not check are refused', () => {
    const limits = { cpu: kplus.Cpu.millis(-1), memory: Size.mebibytes(NaN) };
    expect(errorsOf(() => new CoreDns(newChart(), 'dns', { ...DNS, resources: { limits } }))).toEqual([
      expect.stringContaining('resources.limits.cpu: "-1m" is not a positive quantity'),
      expect.stringContaining('resources.limits.memory: "NaNKi" is not a positive quantity'),
    ]);
  });

  it('an object of the wrong kind, or in the wrong prop, is refused', () => {
    const chart = newChart();
    const map = new kplus.ConfigMap(chart, 'map');
    expect(errorsOf(() => new Traefik(chart, 't', { ...TRAEFIK, imagePullSecrets: [map], name: map }))).toEqual([
      'chart/t: imagePullSecrets[0]: cannot be the ConfigMap chart/map. Give a Secret.',
      'chart/t: name: cannot be the ConfigMap chart/map. Give a plain value, such as its name.',
    ]);
  });

  it('a Secret in another namespace is refused, and one in none gets a warning', () => {
    const chart = newChart();
    const withSecret = (id: string, props?: object) =>
      new Traefik(chart, `traefik-${id}`, { ...TRAEFIK, tls: { secretName: new kplus.Secret(chart, id, props) } });
    expect(errorsOf(() => withSecret('far', inNamespace('shop')))).toEqual([
      'chart/traefik-far: tls.secretName: the Secret chart/far is in shop, but the pods can only use one in traefik. ' +
        'Set its metadata.namespace to traefik.',
    ]);
    expect(withSecret('loose').warnings).toEqual([expect.stringContaining('the Secret chart/loose has no namespace')]);
  });

  it("an Ingress takes Traefik's class", () => {
    const chart = newChart();
    const traefik = new Traefik(chart, 'traefik', { ...TRAEFIK, name: 'edge' });
    const ingress = new kplus.Ingress(chart, 'ingress', { className: traefik.ingressClassName });
    webIn(chart).exposeViaIngress('/', { ingress });
    const result = synth(chart);
    expect(only(result, 'Ingress').spec.ingressClassName).toBe(only(result, 'IngressClass').metadata.name);
  });

  describe('allowLookupsFrom', () => {
    it("adds one egress policy to the app's chart, and none to the DNS pods", () => {
      const system = newChart();
      const shop = new Chart(system.node.root as any, 'shop', { namespace: 'shop' });
      const [dns, web] = [new CoreDns(system, 'dns', DNS), webIn(shop)];
      expect(dns.allowLookupsFrom(web)[0]).toBe(dns.allowLookupsFrom(web)[0]);

      expect(system.toJson()).toEqual(renderCoreDns(DNS).objects);
      const policy = only(synth(shop), 'NetworkPolicy');
      expect(policy.metadata.namespace).toBe('shop');
      expect(policy.spec).toEqual({
        podSelector: only(synth(shop), 'Deployment').spec.selector,
        policyTypes: ['Egress'],
        egress: [
          {
            to: [
              {
                namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'kube-system' } },
                podSelector: { matchLabels: { 'k8s-app': 'kube-dns' } },
              },
            ],
            ports: [
              { protocol: 'UDP', port: 53 },
              { protocol: 'TCP', port: 53 },
            ],
          },
        ],
      });
    });

    it('takes all the pods of named namespaces, and refuses others', () => {
      const chart = newChart();
      const dns = new CoreDns(chart, 'dns', DNS);
      const podsIn = (id: string, options: object) =>
        kplus.Pods.all(chart, id, { namespaces: kplus.Namespaces.select(chart, `${id}-in`, options) });
      const policies = dns.allowLookupsFrom(podsIn('named', { names: ['a', 'b'] })).map((it) => it.toJson());
      expect(policies.map(({ metadata, spec }) => [metadata.namespace, spec.podSelector])).toEqual([
        ['a', {}],
        ['b', {}],
      ]);
      expect(errorsOf(() => dns.allowLookupsFrom(podsIn('labelled', { labels: { a: 'b' } })))).toEqual([
        expect.stringContaining('chart/labelled: needs a policy in each of its namespaces'),
      ]);
      expect(errorsOf(() => dns.allowLookupsFrom(chart as any))).toEqual([
        expect.stringContaining('takes a cdk8s-plus workload'),
      ]);
    });
  });
});
