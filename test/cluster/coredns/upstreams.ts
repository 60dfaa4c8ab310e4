import { type Child, type Cluster, HOST_IP } from '../harness';

const PORTS = { node: 53, first: 5301, second: 5302, corp: 5303, slow: 5304, failing: 5305, tls: 8853 };

export const at = (upstream: keyof typeof PORTS) => `${HOST_IP}:${PORTS[upstream]}`;
export const answering = (address: string, ttl = 60) =>
  `template IN A {\n answer "{{ .Name }} ${ttl} IN A ${address}"\n }`;
export const answeringPlugin = (address: string) => ({
  name: 'template',
  args: ['IN', 'A'],
  block: [{ name: 'answer', args: [`{{ .Name }} 60 IN A ${address}`] }],
});

/** Starts a DNS server beside the cluster, which logs what it is asked. */
export async function serve(cluster: Cluster, name: string, blocks: Record<string, string>) {
  const text = Object.entries(blocks)
    .map(([key, body]) => `${key} {\n bind ${HOST_IP}\n log . "asked {name} {proto}"\n ${body}\n}\n`)
    .join('');
  const server = cluster.spawn(['coredns', '-conf', cluster.writeFile(name, text)]);
  await server.waitForOutput(/CoreDNS-\d/);
  return server;
}

/** The servers that our CoreDNS forwards to, the nodes' resolver among them, and a certificate for dns.example. */
export function useUpstreams(cluster: Cluster) {
  let server: Child;
  const upstreams = {
    certificate: '',
    key: '',
    asked: (name: string) => server.stdout.split('\n').filter((line) => line.includes(` ${name}. `)),
  };
  beforeAll(async () => {
    const [certificate, key] = ['dns.crt', 'dns.key'].map((name) => cluster.writeFile(name, ''));
    Object.assign(upstreams, { certificate, key });
    await cluster.run(
      'openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=dns.example ' +
        `-addext subjectAltName=DNS:dns.example -keyout ${key} -out ${certificate}`,
    );
    server = await serve(cluster, 'upstreams', {
      [`.:${PORTS.node}`]: answering('192.0.2.100'),
      [`.:${PORTS.first}`]: answering('192.0.2.1'),
      [`.:${PORTS.second}`]: answering('192.0.2.2'),
      [`.:${PORTS.corp}`]: `${answering('192.0.2.3')}\n template IN PTR {\n answer "{{ .Name }} 60 IN PTR pc.corp.example."\n }`,
      [`.:${PORTS.slow}`]: 'erratic {\n delay 1 1500ms\n }',
      [`.:${PORTS.failing}`]: 'template IN A {\n rcode SERVFAIL\n }',
      [`tls://.:${PORTS.tls}`]: `tls ${certificate} ${key}\n ${answering('192.0.2.8')}`,
    });
  });
  return upstreams;
}

export type Upstreams = ReturnType<typeof useUpstreams>;
