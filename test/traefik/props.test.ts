import { renderTraefik } from '../../src/addons/traefik';
import { traefikSchema } from '../../src/addons/traefik/schema';
import { toYaml } from '../../src/kube/yaml/write';
import { clusterSchema } from '../../src/placement/cluster';
import { COMMON_CASES } from '../support/common-props';
import { testEveryProp } from '../support/every-prop';
import { ALL_PROVIDERS, EVERY_FEATURE, render } from './support';

describe('every prop', () => {
  const nginx = { providers: { ingressNginx: true } };
  const entryPoints = { entryPoints: { pg: { port: 5432 } } };
  const expose = { type: 'LoadBalancer' };
  // All add-ons share `cluster`, and only CoreDNS has a use for the Service range.
  const cluster = clusterSchema.omit({ serviceCidr: true }).describe('The cluster.');

  testEveryProp(
    traefikSchema.extend({ cluster }),
    renderTraefik,
    { expose },
    {
      ...COMMON_CASES,
      'cluster.controlPlaneNodes': [1, { expose: { type: 'HostPort' }, placement: { controlPlane: 'require' } }],
      bundledIngressDisabled: [true, { cluster: { distribution: 'k3s' } }],
      'expose.type': ['HostPort'],
      'expose.httpPort': [81],
      'expose.httpsPort': [444],
      'expose.publicHttpsPort': [444, { tls: { redirect: true } }],
      'expose.address': ['192.0.2.1'],
      'expose.externalTrafficPolicy': ['Local'],
      'expose.loadBalancerClass': ['example.com/lb'],
      'expose.loadBalancerSourceRanges': [['192.0.2.0/24']],
      'expose.runAsRoot': [true, { expose: { type: 'HostNetwork', httpPort: 8880, httpsPort: 8843 } }],
      'ingressClass.name': ['other'],
      'ingressClass.isDefault': [true],
      'providers.ingress': [false, nginx],
      'providers.ingressNginx.className': ['other', nginx],
      'providers.ingressNginx.controller': ['k8s.io/other', nginx],
      'providers.ingressNginx.createClass': [false, nginx],
      'providers.ingressNginx.publishStatus': [false, nginx],
      'providers.gatewayApi.className': ['other', { providers: { gatewayApi: true } }],
      'providers.gatewayApi.gateway.routesFrom': ['Same', { providers: { gatewayApi: { gateway: true } } }],
      'providers.crd': [true],
      watchNamespaces: [['shop']],
      'tls.secretName': ['cert'],
      'tls.minVersion': ['1.3'],
      'tls.redirect': [true],
      http3: [true],
      'entryPoints.*.port': [5433, entryPoints],
      'entryPoints.*.protocol': ['UDP', entryPoints],
      trustedProxies: [['192.0.2.1']],
      proxyProtocol: [true, { trustedProxies: ['192.0.2.1'] }],
      'timeouts.readSeconds': [0],
      'timeouts.writeSeconds': [5],
      'timeouts.idleSeconds': [5],
      'timeouts.shutdownSeconds': [5],
      'accessLog.format': ['json', { accessLog: true }],
      'accessLog.statusCodes': [[404], { accessLog: true }],
      logLevel: ['DEBUG'],
      metrics: [false],
      metricsPort: [9000],
      healthPort: [9000],
      extraArgs: [['--log.format=json']],
    },
  );
});

test.each([
  [
    'behind a load balancer, with every feature',
    {
      ...EVERY_FEATURE,
      watchNamespaces: undefined,
      hpa: { maxReplicas: 6 },
      serviceMonitor: true,
      networkPolicy: true,
    },
  ],
  [
    'internal, on node ports, for one namespace',
    {
      name: 'internal',
      expose: { type: 'NodePort', httpPort: 30080, httpsPort: 30443, address: 'internal.example' },
      providers: { ...ALL_PROVIDERS, ingressNginx: false },
      watchNamespaces: ['shop'],
    },
  ],
  [
    "in ingress-nginx's place, on the host network",
    {
      kind: 'DaemonSet',
      expose: { type: 'HostNetwork', runAsRoot: true, address: '192.0.2.10' },
      providers: { ingress: false, ingressNginx: true },
    },
  ],
])('%s', (_title, props) => {
  const { objects, warnings } = render(props);
  expect(warnings).toEqual([]);
  expect(toYaml(objects)).toMatchSnapshot();
});
