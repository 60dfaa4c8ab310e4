import { containerOf, only, podOf } from '../support/objects';
import { ALL_PROVIDERS, errors, flags, render, warnings } from './support';

const address = 'edge.example';
const HOST_PORT = { type: 'HostPort', address };
const HOST_NETWORK = { type: 'HostNetwork', address, httpPort: 8880, httpsPort: 8843 };
const REQUIRE = { controlPlane: 'require' };
const about = (pattern: RegExp) => [expect.stringMatching(pattern)];

/** The pod's ports as `[host:]container`, and the Service's as `port[:node]`. */
function portsOf(props: object) {
  const result = render(props);
  const spell = (numbers: unknown[], protocol: string) =>
    numbers.filter(Boolean).join(':') + (protocol === 'UDP' ? '/UDP' : '');
  const { type, ports } = only(result, 'Service').spec;
  return {
    type,
    pod: containerOf(result)
      .ports.map((it) => spell([it.hostPort, it.containerPort], it.protocol))
      .join(' '),
    service: ports.map((it) => spell([it.port, it.nodePort], it.protocol)).join(' '),
  };
}

describe('expose.type', () => {
  test('is required, and the error explains the choices', () => {
    expect(errors({ expose: undefined })).toEqual(
      about(/^expose: .*HostPort.*LoadBalancer.*NodePort.*ClusterIP.*HostNetwork/),
    );
  });

  const CHOSEN = { httpPort: 30080, httpsPort: 30443 };
  test.each([
    [{ type: 'LoadBalancer' }, 'LoadBalancer', '8000 8443 8080 9100', '80 443'],
    [{ type: 'LoadBalancer', ...CHOSEN }, 'LoadBalancer', '8000 8443 8080 9100', '30080 30443'],
    [{ type: 'ClusterIP', ...CHOSEN }, 'ClusterIP', '8000 8443 8080 9100', '30080 30443'],
    [{ type: 'NodePort' }, 'NodePort', '8000 8443 8080 9100', '80 443'],
    [{ type: 'NodePort', ...CHOSEN }, 'NodePort', '8000 8443 8080 9100', '80:30080 443:30443'],
    [{ type: 'HostPort' }, 'ClusterIP', '80:8000 443:8443 8080 9100', '80 443'],
    [{ type: 'HostPort', ...CHOSEN }, 'ClusterIP', '30080:8000 30443:8443 8080 9100', '80 443'],
    [HOST_NETWORK, 'ClusterIP', '8880:8880 8843:8843 18080:18080 19100:19100', '80 443'],
  ])('%j', (expose, type, pod, service) => {
    expect(portsOf({ expose })).toEqual({ type, pod, service });
    expect(podOf(render({ expose })).hostNetwork).toBe(expose.type === 'HostNetwork' || undefined);
  });

  test('HostNetwork still resolves names in the cluster', () => {
    expect(podOf(render({ expose: HOST_NETWORK })).dnsPolicy).toBe('ClusterFirstWithHostNet');
  });

  test.each([
    ['externalTrafficPolicy', 'Local'],
    ['loadBalancerClass', 'example.com/lb'],
    ['loadBalancerSourceRanges', ['192.0.2.0/24']],
    ['runAsRoot', true],
  ])('%s is refused where it has no effect', (prop, value) => {
    expect(errors({ expose: { ...HOST_PORT, [prop]: value } })).toEqual(
      about(new RegExp(`^expose.${prop}: has no effect`)),
    );
  });

  test('a node port outside the usual range gets a warning', () => {
    expect(warnings({ expose: { type: 'NodePort', address, httpPort: 80 } })).toEqual(
      about(/^expose.httpPort: 80 is outside/),
    );
  });

  test.each([{ http3: true }, { tls: { redirect: true } }])('%j must know the node port', (props) => {
    expect(errors({ expose: { type: 'NodePort' }, ...props })).toEqual(about(/^expose.httpsPort: is needed/));
  });
});

describe('more ports', () => {
  test('HTTP/3 adds the HTTPS port over UDP', () => {
    expect(portsOf({ expose: HOST_PORT, http3: true })).toMatchObject({
      pod: '80:8000 443:8443 443:8443/UDP 8080 9100',
      service: '80 443 443/UDP',
    });
  });

  test("an entry point listens higher up where its port is privileged or one of the pod's own", () => {
    const entryPoints = { pg: { port: 5432 }, dns: { port: 53, protocol: 'UDP' }, alt: { port: 8443 } };
    expect(portsOf({ expose: HOST_PORT, entryPoints })).toMatchObject({
      pod: '80:8000 443:8443 5432:5432 53:10053/UDP 8443:18443 8080 9100',
      service: '80 443 5432 53/UDP 8443',
    });
    expect(flags({ entryPoints }, 'entrypoints.dns.').address).toBe(':10053/udp');
  });

  test.each([
    [{ expose: { type: 'LoadBalancer', httpPort: 443 } }, /same port in the Service/],
    [{ entryPoints: { again: { port: 80 } } }, /^entryPoints.again.port: .*same port in the Service/],
    [{ healthPort: 9100 }, /both use port 9100/],
    [{ entryPoints: { metrics: { port: 9000 } } }, /is the name of a built-in entry point/],
    [{ entryPoints: { 'a.address': { port: 9000 } } }, /is not the name of an entry point/],
    [{ http3: true, cluster: { kubernetesVersion: '1.23' } }, /both TCP and UDP needs Kubernetes 1.24/],
  ])('%j is refused', (props, message) => expect(errors(props)).toEqual(about(message)));
});

describe('ports that a node already uses', () => {
  const listening = (port: number): [string, object][] => [
    ['expose.httpsPort', { expose: { ...HOST_PORT, httpsPort: port } }],
    ['expose.httpPort', { expose: { ...HOST_NETWORK, httpPort: port } }],
    ['entryPoints.x.port', { expose: HOST_PORT, entryPoints: { x: { port } } }],
    ['healthPort', { expose: HOST_NETWORK, healthPort: port }],
    ['metricsPort', { expose: HOST_NETWORK, metricsPort: port }],
  ];

  test.each([6443, 2379].flatMap(listening))(
    "%s cannot be the control plane's, where pods may run there",
    (path, props) => {
      expect(errors({ ...props, placement: REQUIRE })).toEqual(
        about(new RegExp(`^${path}: port \\d+ of a control plane node`)),
      );
      expect(errors({ ...props, placement: { controlPlane: 'avoid' } })).toEqual([]);
    },
  );

  test.each(listening(10250))("%s is never the kubelet's", (path, props) => {
    expect(errors(props)).toEqual(about(new RegExp(`^${path}: port 10250 of every node`)));
  });

  test("443 is the API server's on kOps", () => {
    const props = { expose: HOST_PORT, placement: REQUIRE };
    expect(errors({ ...props, cluster: { distribution: 'kops' } })).toEqual(about(/^expose.httpsPort: port 443/));
    expect(errors({ ...props, cluster: { distribution: 'kubeadm' } })).toEqual([]);
  });

  test('a port inside the pod is free', () => expect(errors({ placement: REQUIRE, metricsPort: 2379 })).toEqual([]));
});

describe('ports below 1024', () => {
  test('are refused on the host network, with a pointer to HostPort', () => {
    expect(errors({ expose: { type: 'HostNetwork' }, entryPoints: { ssh: { port: 222 } } })).toEqual(
      ['expose.httpPort', 'expose.httpsPort', 'entryPoints.ssh.port'].flatMap((path) =>
        about(new RegExp(`^${path}: .*cannot bind.*HostPort.*runAsRoot`)),
      ),
    );
  });

  test('runAsRoot gives root with one capability', () => {
    const result = render({ expose: { type: 'HostNetwork', address, runAsRoot: true }, kind: 'DaemonSet' });
    expect(podOf(result).securityContext).toMatchObject({ runAsUser: 0, runAsNonRoot: false });
    expect(containerOf(result).securityContext.capabilities).toEqual({ add: ['NET_BIND_SERVICE'], drop: ['ALL'] });
    expect(result.warnings).toEqual([]);
  });

  test('needless root gets a warning', () => {
    expect(warnings({ expose: { ...HOST_NETWORK, runAsRoot: true }, kind: 'DaemonSet' })).toEqual(
      about(/^expose.runAsRoot: is not needed/),
    );
  });

  test('a patched sysctl opens them, down to its value and off the host network only', () => {
    const value = [{ name: 'net.ipv4.ip_unprivileged_port_start', value: '80' }];
    const patch = { workload: [{ op: 'add', path: '/spec/template/spec/securityContext/sysctls', value }] };
    expect(errors({ patch, healthPort: 81 })).toEqual([]);
    expect(errors({ patch, healthPort: 79 })).toEqual(about(/Choose 80 or higher/));
    expect(errors({ patch, expose: { ...HOST_NETWORK, httpPort: 80 } })).toEqual([
      ...about(/sysctl .* is refused/),
      ...about(/cannot bind port 80/),
    ]);
  });
});

describe('placement', () => {
  const local = { expose: { type: 'LoadBalancer', externalTrafficPolicy: 'Local' } };

  test('Local on nodes that load balancers skip gets a warning', () => {
    expect(warnings({ ...local, placement: REQUIRE })).toEqual(about(/^expose.externalTrafficPolicy: .*no traffic/));
    expect(warnings(local)).toEqual([]);
    expect(warnings({ placement: REQUIRE })).toEqual([]);
    expect(warnings({ ...local, placement: REQUIRE, cluster: { distribution: 'microk8s' } })).toEqual([]);
  });

  test.each(['k3s', 'rke2'])(
    'the ingress controller of %s gets a warning while ours shares its ports or class',
    (distribution) => {
      const beside = (props) => warnings({ cluster: { distribution }, ...props });
      const clash = about(/^bundledIngressDisabled: .*comes with/);
      const elsewhere = { type: 'LoadBalancer', httpPort: 8080, httpsPort: 8443 };
      expect(beside({ name: 'edge' })).toEqual(clash);
      expect(beside({ expose: elsewhere })).toEqual(clash);
      expect(beside({ name: 'edge', expose: elsewhere })).toEqual([]);
      expect(beside({ bundledIngressDisabled: true })).toEqual([]);
    },
  );

  test.each(['allow', 'prefer'])('host ports with %s get a warning that the addresses move', (controlPlane) => {
    expect(warnings({ expose: HOST_PORT, placement: { controlPlane } })).toEqual(
      about(/^placement.controlPlane: .*move/),
    );
    expect(warnings({ expose: HOST_PORT, placement: REQUIRE })).toEqual([]);
  });

  test.each([[{}], [{ cluster: { distribution: 'openshift' } }], [{ placement: { controlPlane: 'avoid' } }]])(
    'so does a Deployment with %j, until its nodes are pinned or it is a DaemonSet',
    (props: any) => {
      const given = { expose: HOST_PORT, ...props };
      expect(warnings(given)).toEqual(about(/^placement: .*move.*DaemonSet/));
      expect(warnings({ ...given, kind: 'DaemonSet' })).toEqual([]);
      expect(warnings({ ...given, placement: { ...props.placement, nodeSelector: { pool: 'edge' } } })).toEqual([]);
    },
  );

  test.each([
    [HOST_PORT, 'privileged'],
    [HOST_NETWORK, 'privileged'],
    ...['LoadBalancer', 'NodePort', 'ClusterIP'].map((type) => [{ type }, 'restricted']),
  ])('the namespace for %j is %s', (expose, level) => {
    const { labels } = only(render({ expose, tls: { secretName: 'cert' } }), 'Namespace').metadata;
    expect(labels['pod-security.kubernetes.io/enforce']).toBe(level);
  });

  test("host ports in the user's namespace get a warning about Pod Security", () => {
    expect(warnings({ expose: HOST_PORT, namespace: 'edge', kind: 'DaemonSet' })).toEqual(
      about(/^namespace: .*privileged/),
    );
  });
});

describe('status', () => {
  const sources = (expose: object) =>
    Object.entries(flags({ expose, providers: ALL_PROVIDERS }, 'providers.kubernetes'))
      .filter(([name]) => /ingressendpoint|publish|statusaddress/.test(name))
      .map((flag) => flag.join('='));
  const fixed = (kind: string, value: string) => [
    `ingress.ingressendpoint.${kind}=${value}`,
    `ingressnginx.publishstatusaddress=${value}`,
    `gateway.statusaddress.${kind}=${value}`,
  ];

  test("a load balancer's comes from the Service", () => {
    expect(sources({ type: 'LoadBalancer' })).toEqual([
      'ingress.ingressendpoint.publishedservice=traefik/traefik',
      'ingressnginx.publishservice=traefik/traefik',
      'gateway.statusaddress.service.name=traefik',
      'gateway.statusaddress.service.namespace=traefik',
    ]);
  });

  test("ClusterIP gives the Service's name", () => {
    expect(sources({ type: 'ClusterIP' })).toEqual(fixed('hostname', 'traefik.traefik.svc'));
    expect(warnings({ expose: { type: 'ClusterIP' } })).toEqual([]);
  });

  test("NodePort gives the nodes' external addresses where it can, and never the cluster IP", () => {
    const expose = { type: 'NodePort' };
    expect(sources(expose)).toEqual(['ingress.ingressendpoint.publishedservice=traefik/traefik']);
    expect(warnings({ expose })).toEqual(about(/^expose.address: .*unless the nodes have an ExternalIP/));
    expect(warnings({ expose, providers: { ingressNginx: true } })).toEqual(about(/no address in their status\. /));
  });

  test.each([HOST_PORT, HOST_NETWORK])('$type asks for an address', (given) => {
    const expose = { ...given, address: undefined };
    expect(sources(expose)).toEqual([]);
    expect(warnings({ expose, kind: 'DaemonSet' })).toEqual(about(/^expose.address: is not set/));
  });

  test.each([
    ['LoadBalancer', '192.0.2.1', 'ip', '192.0.2.1'],
    ['NodePort', '2001:DB8:0::1', 'ip', '2001:db8::1'],
    ['HostPort', 'Edge.Example.', 'hostname', 'edge.example'],
    ['ClusterIP', 'edge', 'hostname', 'edge'],
  ])('%s with the address %s', (type, given, kind, value) => {
    expect(sources({ type, address: given })).toEqual(fixed(kind, value));
  });

  test.each([
    '192.0.2.1,192.0.2.2',
    '192.0.2.256',
    '192.0.2.0/24',
    'a_b.example',
    'https://a.example',
    'a.example:80',
    '',
  ])('the address %j is refused', (given) =>
    expect(errors({ expose: { ...HOST_PORT, address: given } })).toEqual(about(/^expose.address: .*not one IP/)),
  );
});
