import { containerOf, only } from '../support/objects';
import { ALL_PROVIDERS, errors, flags, ids, render } from './support';

const BOTH = ['192.0.2.1', '2001:db8::1'];

test('the Service gets the addresses that it is asked for', () => {
  const service = { clusterIP: '10.96.0.80', externalIPs: BOTH, ipFamilyPolicy: 'PreferDualStack' };
  const result = render({ expose: { type: 'LoadBalancer', loadBalancerIP: '192.0.2.9' }, service });
  expect(only(result, 'Service').spec).toMatchObject({ ...service, loadBalancerIP: '192.0.2.9' });
});

test('hostIP narrows the host ports, and leaves the probes alone', () => {
  const ports = containerOf(render({ expose: { type: 'HostPort', hostIP: '192.0.2.1' }, http3: true })).ports;
  expect(ports.map(({ hostIP }) => hostIP)).toEqual([...Array(3).fill('192.0.2.1'), undefined, undefined]);
  expect(
    flags({ expose: { type: 'HostNetwork', hostIP: '2001:DB8::1', runAsRoot: true } }, 'entrypoints.'),
  ).toMatchObject({
    'web.address': '[2001:db8::1]:80/tcp',
    'traefik.address': ':18080/tcp',
  });
});

describe('the status', () => {
  test('takes several addresses through a Service that kube-proxy passes over', () => {
    const props = { expose: { type: 'HostPort', addresses: BOTH }, providers: ALL_PROVIDERS };
    expect(only(render(props), 'Service', 'traefik-status')).toMatchObject({
      metadata: { labels: { 'service.kubernetes.io/service-proxy-name': 'none' } },
      spec: { type: 'ClusterIP', externalIPs: BOTH },
    });
    expect(flags(props, 'providers.')).toMatchObject({
      'kubernetesingress.ingressendpoint.publishedservice': 'traefik/traefik-status',
      'kubernetesingressnginx.publishstatusaddress': BOTH.join(),
      'kubernetesgateway.statusaddress.ip': BOTH[0],
    });
  });

  test('needs no such Service for one address', () => {
    const expose = { type: 'ClusterIP' };
    expect(render({ expose: { ...expose, addresses: [BOTH[0]] } })).toEqual(
      render({ expose: { ...expose, address: BOTH[0] } }),
    );
  });

  test('shows the external IPs of a Service with no other address', () => {
    const props = { expose: { type: 'ClusterIP', externalTrafficPolicy: 'Local' }, service: { externalIPs: BOTH } };
    expect(flags(props, 'providers.kubernetesingress.ingressendpoint.')).toEqual({
      publishedservice: 'traefik/traefik',
    });
  });

  test.each([
    [{ address: '192.0.2.1' }, {}, ['address-not-requested']],
    [{ address: 'edge.example' }, {}, ['address-not-requested']],
    [{ addresses: BOTH }, {}, ['address-not-requested']],
    [{ address: '192.0.2.1', loadBalancerIP: '10.0.0.1' }, {}, []],
    [{ address: '192.0.2.1' }, { 'metallb.io/loadBalancerIPs': BOTH.join(', ') }, []],
  ])('%j with a load balancer annotated %j gives %j', (expose, annotations, expected) => {
    expect(ids({ expose: { type: 'LoadBalancer', ...expose }, service: { annotations } })).toEqual(expected);
  });
});

test.each([
  [{ expose: { type: 'ClusterIP', loadBalancerIP: '192.0.2.1' } }, 'expose.loadBalancerIP: has no effect'],
  [{ expose: { type: 'ClusterIP', hostIP: '192.0.2.1' } }, 'expose.hostIP: has no effect'],
  [{ expose: { type: 'ClusterIP', address: 'a.example', addresses: BOTH } }, 'both set the status'],
  [
    {
      expose: { type: 'ClusterIP', externalTrafficPolicy: 'Local' },
      service: { externalIPs: BOTH },
      cluster: { kubernetesVersion: '1.28' },
    },
    'has no effect',
  ],
  [{ expose: { type: 'ClusterIP', address: BOTH } }, 'use expose.addresses'],
  [{ expose: { type: 'ClusterIP', httpPort: false } }, 'set web: false'],
  [{ service: { name: '1st' } }, 'service.name: 1st cannot name a Service'],
  [{ service: { externalIPs: ['127.0.0.1'] } }, 'local to each node'],
  [{ service: { clusterIP: '10.0.0.1', ipFamilies: ['IPv6'] } }, 'must start with that family'],
  [{ service: { clusterIP: '10.0.0.1' }, cluster: { serviceCidr: '10.96.0.0/12' } }, 'outside cluster.serviceCidr'],
  [{ service: { ipFamilyPolicy: 'SingleStack', ipFamilies: ['IPv4', 'IPv6'] } }, 'allows one family'],
])('%j is refused', (props, message) => expect(errors(props)).toEqual([expect.stringContaining(message)]));
