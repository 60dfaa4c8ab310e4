import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Child, type Cluster, HOST_IP } from '../../cluster/harness';
import { zoneText } from '../support';
import { Dns, soon } from './support';

const API = 'kubernetes.default.svc.cluster.local';
const PORTS = { node: 53, first: 5301, second: 5302, corp: 5303, slow: 5304, mortal: 5305, tls: 8853 };
const at = (upstream: keyof typeof PORTS) => `${HOST_IP}:${PORTS[upstream]}`;
const answering = (address: string, ttl = 60) => `template IN A {\n answer "{{ .Name }} ${ttl} IN A ${address}"\n }`;
const answeringPlugin = (address: string) => ({
  name: 'template',
  args: ['IN', 'A'],
  block: [{ name: 'answer', args: [`{{ .Name }} 60 IN A ${address}`] }],
});

/** Each typed feature, shown by what the real program answers. */
export function testAnswers(cluster: Cluster) {
  const [typed, bare, caching, whole] = ['typed', 'bare', 'caching', 'whole'].map((name) => new Dns(cluster, name));
  let upstreams: Child, mortal: Child, certificate: string;
  const asked = (name: string) => upstreams.stdout.split('\n').filter((line) => line.includes(` ${name}. `));

  async function serve(name: string, blocks: Record<string, string>) {
    const text = Object.entries(blocks)
      .map(([key, body]) => `${key} {\n bind ${HOST_IP}\n log . "asked {name} {proto}"\n ${body}\n}\n`)
      .join('');
    const server = cluster.spawn(['coredns', '-conf', cluster.writeFile(name, text)]);
    await server.waitForOutput(/CoreDNS-1\.8\.4/);
    return server;
  }

  beforeAll(async () => {
    const key = cluster.writeFile('dns.key', '');
    certificate = cluster.writeFile('dns.crt', '');
    await cluster.run(
      'openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=dns.example ' +
        `-addext subjectAltName=DNS:dns.example -keyout ${key} -out ${certificate}`,
    );
    upstreams = await serve('upstreams', {
      [`.:${PORTS.node}`]: answering('192.0.2.100'),
      [`.:${PORTS.first}`]: answering('192.0.2.1'),
      [`.:${PORTS.second}`]: answering('192.0.2.2'),
      [`.:${PORTS.corp}`]: `${answering('192.0.2.3')}\n template IN PTR {\n answer "{{ .Name }} 60 IN PTR pc.corp.example."\n }`,
      [`.:${PORTS.slow}`]: 'erratic {\n delay 1 1500ms\n }',
      [`tls://.:${PORTS.tls}`]: `tls ${certificate} ${key}\n ${answering('192.0.2.8')}`,
    });
    mortal = await serve('mortal', { [`.:${PORTS.mortal}`]: answering('192.0.2.5', 5) });

    for (const { namespace } of [typed, whole]) await cluster.kubectl(['create', 'namespace', namespace]);
    await typed.kubectl('create', 'secret', 'tls', 'serving', `--cert=${certificate}`, `--key=${key}`);
    await whole.kubectl('create', 'configmap', 'nodes', '--from-literal=NodeHosts=192.0.2.31 node.example');
    const custom = `a.server=custom.example:53 {\n ${answering('192.0.2.32')}\n}`;
    await whole.kubectl('create', 'configmap', 'custom', `--from-literal=${custom}`);

    const overTls = { servers: [`tls://${at('tls')}`], tlsCaFile: '/etc/coredns/ca.pem' };
    const both = [at('first'), at('second')];
    await Promise.all([
      typed.install({
        replicas: 1,
        upstreams: { servers: both, policy: 'sequential' },
        stubDomains: {
          'corp.example': [at('corp')],
          '198.51.100.0/24': [at('corp')],
          'turns.example': { servers: both, policy: 'round_robin' },
          'tcp.example': { servers: [at('corp')], transport: 'force_tcp' },
          'udp.example': { servers: [at('corp')], transport: 'prefer_udp' },
          'slow.example': { servers: [at('slow')], maxConcurrent: 1 },
          'mortal.example': [at('mortal')],
          'secure.example': { ...overTls, tlsServerName: 'dns.example' },
          'impostor.example': { ...overTls, tlsServerName: 'other.example' },
        },
        files: { 'ca.pem': readFileSync(certificate, 'utf8') },
        hosts: {
          'fixed.example': ['192.0.2.10', '2001:db8::10'],
          'fixed.corp.example': '192.0.2.11',
          'fixed.zone.example': '192.0.2.12',
        },
        rewrites: [
          { from: 'api.example', to: API },
          { from: 'apps.example', to: 'default.svc.cluster.local', match: 'suffix' },
          { from: '^(\\w+)-(\\w+)\\.pattern\\.example\\.$', to: '{1}.{2}.svc.cluster.local', match: 'regex' },
        ],
        log: { classes: ['denial'], format: 'denied "{name}" #{rcode}' },
        zones: { 'zone.example': zoneText('zone.example', '192.0.2.20') },
        plugins: [{ name: 'acl', block: [{ name: 'block', args: ['type', 'MX'] }] }],
        serverBlocks: [
          { zones: ['block.example', 'block.test'], plugins: [answeringPlugin('192.0.2.21')] },
          { zones: ['.'], port: 5353, plugins: [answeringPlugin('192.0.2.22')] },
          {
            zones: ['.'],
            scheme: 'tls',
            plugins: [{ name: 'tls', args: ['/tls/tls.crt', '/tls/tls.key'] }, answeringPlugin('192.0.2.23')],
          },
        ],
        volumes: [{ name: 'tls', secret: { secretName: 'serving' } }],
        volumeMounts: [{ name: 'tls', mountPath: '/tls' }],
      }),
      bare.install({
        replicas: 1,
        clusterDomain: 'k8s.example',
        cache: false,
        metrics: false,
        podRecords: 'verified',
        log: true,
      }),
      caching.install({
        replicas: 1,
        podRecords: 'disabled',
        stubDomains: { 'mortal.example': [at('mortal')] },
        cache: { ttlSeconds: 40, prefetch: 1, serveStaleSeconds: 600 },
      }),
      whole.install({
        replicas: 1,
        corefile: `.:53 {
          health :8090
          ready :8191
          kubernetes cluster.local
          hosts /etc/coredns/NodeHosts {
            fallthrough
          }
          import upstream.conf
        }
        import /etc/coredns/custom/*.server`.replaceAll('\n', '\r\n'),
        env: [{ name: 'UPSTREAM', value: at('second') }],
        files: { NodeHosts: { configMap: 'nodes' }, 'upstream.conf': 'forward . {$UPSTREAM}\n' },
        volumes: [{ name: 'custom', configMap: { name: 'custom' } }],
        volumeMounts: [{ name: 'custom', mountPath: '/etc/coredns/custom', readOnly: true }],
      }),
    ]);
    for (const dns of [typed, bare, caching, whole]) await soon(() => dns.dig('warm.example'));
  });

  test.concurrent('prefetch refreshes a name before it expires', async () => {
    expect((await caching.dig('popular.example')).ttls).toEqual([40]);
    await sleep(30_000);
    // The last tenth of the time to live. An expired answer would have 0.
    const lastTtl = await soon(async () => {
      const [ttl] = (await caching.dig('popular.example')).ttls;
      return ttl <= 4 && ttl;
    });
    expect(lastTtl).toBeGreaterThan(0);
    await soon(() => expect(asked('popular.example')).toHaveLength(2));
  });

  test.concurrent('serve-stale answers after the upstream has gone, where a plain cache fails', async () => {
    for (const dns of [caching, typed]) expect(await dns.answers('a.mortal.example')).toEqual(['192.0.2.5']);
    await mortal.stop();
    await sleep(7000);
    expect(await caching.dig('a.mortal.example')).toMatchObject({ answers: ['192.0.2.5'], ttls: [0] });
    expect(await soon(() => typed.dig('a.mortal.example'))).toMatchObject({ status: 'SERVFAIL' });
  });

  test.concurrent.each([
    ['a Service', API, 'A', '10.96.0.1'],
    ["a Service's address", '1.0.96.10.in-addr.arpa', 'PTR', `${API}.`],
    ['any pod name', '10-9-9-9.default.pod.cluster.local', 'A', '10.9.9.9'],
    ['a stub domain', 'pc.corp.example', 'A', '192.0.2.3'],
    ['a stub range', '7.100.51.198.in-addr.arpa', 'PTR', 'pc.corp.example.'],
    ['an upstream over TLS', 'a.secure.example', 'A', '192.0.2.8'],
    ['a host', 'fixed.example', 'A', '192.0.2.10'],
    ['an IPv6 host', 'fixed.example', 'AAAA', '2001:db8::10'],
    ['a name beside the hosts', 'other.example', 'A', '192.0.2.1'],
    ['a host in a stub domain', 'fixed.corp.example', 'A', '192.0.2.11'],
    ['a host in a zone', 'fixed.zone.example', 'A', '192.0.2.12'],
    ['an exact rewrite', 'api.example', 'A', '10.96.0.1'],
    ['a suffix rewrite', 'kubernetes.apps.example', 'A', '10.96.0.1'],
    ['a name that only ends like the suffix', 'kubernetes.myapps.example', 'A', '192.0.2.1'],
    ['a rewrite by expression', 'kubernetes-default.pattern.example', 'A', '10.96.0.1'],
    ['a zone file', 'www.zone.example', 'A', '192.0.2.20'],
    ['a server block', 'a.block.example', 'A', '192.0.2.21'],
    ["a server block's second zone", 'a.block.test', 'A', '192.0.2.21'],
  ])('%s is answered under the name that was asked', async (_, name, type, data) => {
    const { stdout } = await cluster.run(['dig', `@${typed.address}`, name, type, '+noall', '+answer']);
    expect(stdout.trim().split(/\s+/)).toEqual([`${name}.`, expect.any(String), 'IN', type, data]);
  });

  test.concurrent('sequential keeps to the first upstream, and round_robin takes turns', async () => {
    const ask = async (domain: string) => {
      const digits: string[] = [];
      for (let n = 0; n < 8; n++) digits.push((await typed.answers(`n${n}.${domain}`))[0].at(-1)!);
      return digits.join('');
    };
    expect(await ask('order.example')).toBe('11111111');
    expect(['12121212', '21212121']).toContain(await ask('turns.example'));
  });

  test.concurrent('transport overrides the protocol that the client used', async () => {
    await typed.dig('a.tcp.example');
    await typed.dig('a.udp.example', { tcp: true });
    await soon(() => expect([...asked('a.tcp.example'), ...asked('a.udp.example')].join()).toMatch(/ tcp,.* udp$/));
  });

  test.concurrent('an upstream with a certificate for another name is not trusted', async () => {
    expect(await soon(() => typed.dig('a.impostor.example'))).toMatchObject({ status: 'SERVFAIL' });
    expect(asked('a.impostor.example')).toEqual([]);
  });

  test.concurrent('queries past maxConcurrent are refused', async () => {
    const { stdout } = await cluster.run(`for n in 1 2 3; do dig @${typed.address} $n.slow.example & done; wait`);
    expect(stdout).toContain('status: REFUSED');
    expect(stdout).toContain('status: NOERROR');
  });

  test.concurrent("the cache spares the upstream, and without one the node's resolver gets every query", async () => {
    for (let n = 0; n < 2; n++) {
      expect((await typed.dig('cached.example')).ttls[0]).toBeLessThanOrEqual(30);
      expect(await bare.dig('uncached.example')).toMatchObject({ answers: ['192.0.2.100'], ttls: [60] });
    }
    await soon(() => expect(asked('uncached.example')).toHaveLength(2));
    expect(asked('cached.example')).toHaveLength(1);
  });

  test.concurrent('clusterDomain renames Services, and podRecords decides which pods have names', async () => {
    expect(await bare.answers('kubernetes.default.svc.k8s.example')).toEqual(['10.96.0.1']);
    const { podIP } = (await bare.pods())[0].status;
    const pod = `${podIP.replaceAll('.', '-')}.bare.pod`;
    await soon(async () => expect(await bare.answers(`${pod}.k8s.example`)).toEqual([podIP]));
    expect((await bare.dig('10-9-9-9.bare.pod.k8s.example')).status).toBe('NXDOMAIN');
    expect((await caching.dig(`${pod}.cluster.local`)).status).toBe('NXDOMAIN');
  });

  test.concurrent('queries are logged by class and in the given format', async () => {
    await typed.dig('found.example');
    for (const name of ['no.default.svc.cluster.local', 'no.zone.example']) {
      await typed.dig(name);
      await soon(async () => expect(await typed.logs()).toContain(`denied "${name}." #NXDOMAIN`));
    }
    expect(await typed.logs()).not.toContain('found.example');
    await soon(async () => expect(await bare.logs()).toContain('A IN warm.example.'));
  });

  test.concurrent('metrics are served unless they are off', async () => {
    expect((await cluster.request(`http://${typed.address}:9153/metrics`)).body).toContain('coredns_dns_requests');
    const url = `http://${(await bare.pods())[0].status.podIP}:9153/metrics`;
    await expect(cluster.request(url)).rejects.toThrow('status 7');
  });

  test.concurrent('a plugin takes effect, and other ports and TLS are served through the Service', async () => {
    expect((await typed.dig('other.example', { type: 'MX' })).status).toBe('REFUSED');
    expect(await typed.answers('other.example', { port: 5353 })).toEqual(['192.0.2.22']);
    const overTls = [`+tls-ca=${certificate}`, '+tls-hostname=dns.example', '+short'];
    expect((await cluster.run(['dig', `@${typed.address}`, 'other.example', ...overTls])).stdout).toBe('192.0.2.23\n');
  });

  test.concurrent('a whole Corefile serves with its own probe ports, imports and variables', async () => {
    expect(await whole.answers(API)).toEqual(['10.96.0.1']);
    expect(await whole.answers('other.example')).toEqual(['192.0.2.2']);
    expect(await whole.answers('a.custom.example')).toEqual(['192.0.2.32']);
    expect(await whole.answers('node.example')).toEqual(['192.0.2.31']);
  });

  test.concurrent('a file from a ConfigMap is followed without a rollout', async () => {
    const data = { NodeHosts: '192.0.2.31 node.example\n192.0.2.33 new.example\n' };
    await whole.kubectl('patch', 'configmap', 'nodes', '-p', JSON.stringify({ data }));
    await soon(async () => expect(await whole.answers('new.example')).toEqual(['192.0.2.33']));
  });
}
