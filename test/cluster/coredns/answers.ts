import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { zoneText } from '../../coredns/support';
import { type Child, type Cluster, HOST_IP } from '../harness';
import { API_NAME as API, Dns, soon } from './support';
import { answering, answeringPlugin, at, serve, type Upstreams } from './upstreams';

let lastMortalPort = 5310;

/** Each typed feature, shown by what one version of the real program answers. */
export function testAnswers(cluster: Cluster, upstreams: Upstreams, version: string) {
  const tag = version.replaceAll('.', '-');
  const [typed, bare, caching, whole, k3s] = ['typed', 'bare', 'caching', 'whole', 'k3s'].map(
    (name) => new Dns(cluster, `${name}-${tag}`, version),
  );
  const { asked } = upstreams;
  // The upstreams serve every version, so a name whose queries are counted says whose it is.
  const own = (name: string) => `${tag}.${name}`;
  const mortalAddress = `${HOST_IP}:${++lastMortalPort}`;
  let mortal: Child;

  // Not a hook, so that the file's other tests run meanwhile.
  let installed: Promise<void> | undefined;
  const shows = (title: string, body: () => Promise<void>) =>
    test.concurrent(`CoreDNS ${version}: ${title}`, () => (installed ??= install()).then(body));

  async function install() {
    const { certificate, key } = upstreams;
    mortal = await serve(cluster, `mortal-${tag}`, {
      [mortalAddress.replace(HOST_IP, '.')]: answering('192.0.2.5', 5),
    });
    const configMap = ({ namespace }: Dns, name: string, data: object) => ({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name, namespace },
      data,
    });
    const NodeHosts = '192.0.2.31 node.example';
    const custom = { 'a.server': `custom.example:53 {\n ${answering('192.0.2.32')}\n}` };
    await Promise.all([typed, whole, k3s].map((dns) => dns.createNamespace()));
    await typed.kubectl('create', 'secret', 'tls', 'serving', `--cert=${certificate}`, `--key=${key}`);
    await cluster.apply([
      configMap(whole, 'nodes', { NodeHosts }),
      configMap(whole, 'custom', custom),
      configMap(k3s, 'coredns', { NodeHosts }),
      configMap(k3s, 'coredns-custom', { ...custom, 'a.override': `rewrite name override.example ${API}` }),
    ]);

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
          'mortal.example': [mortalAddress],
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
        stubDomains: { 'mortal.example': [mortalAddress] },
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
      k3s.install({ replicas: 1, k3sFiles: true, hosts: { 'fixed.example': '192.0.2.10' } }),
    ]);
    await Promise.all([typed, bare, caching, whole, k3s].map((dns) => soon(() => dns.dig('warm.example'))));
  }

  shows('prefetch refreshes a name before it expires', async () => {
    expect((await caching.dig(own('popular.example'))).ttls).toEqual([40]);
    await sleep(30_000);
    // The last tenth of the time to live. An expired answer would have 0.
    const lastTtl = await soon(async () => {
      const [ttl] = (await caching.dig(own('popular.example'))).ttls;
      return ttl <= 4 && ttl;
    }, 300);
    expect(lastTtl).toBeGreaterThan(0);
    await soon(() => expect(asked(own('popular.example'))).toHaveLength(2));
  });

  shows('serve-stale answers after the upstream has gone, where a plain cache fails', async () => {
    for (const dns of [caching, typed]) expect(await dns.answers('a.mortal.example')).toEqual(['192.0.2.5']);
    await mortal.stop();
    await sleep(7000);
    expect(await caching.dig('a.mortal.example')).toMatchObject({ answers: ['192.0.2.5'], ttls: [0] });
    expect(await soon(() => typed.dig('a.mortal.example'))).toMatchObject({ status: 'SERVFAIL' });
  });

  for (const [what, name, type, data] of [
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
  ]) {
    shows(`${what} is answered under the name that was asked`, async () => {
      const { stdout } = await cluster.run(['dig', `@${typed.address}`, name, type, '+noall', '+answer']);
      expect(stdout.trim().split(/\s+/)).toEqual([`${name}.`, expect.any(String), 'IN', type, data]);
    });
  }

  shows('sequential keeps to the first upstream, and round_robin takes turns', async () => {
    const ask = async (domain: string) => {
      const digits: string[] = [];
      for (let n = 0; n < 8; n++) digits.push((await typed.answers(`n${n}.${domain}`))[0].at(-1)!);
      return digits.join('');
    };
    expect(await ask('order.example')).toBe('11111111');
    expect(['12121212', '21212121']).toContain(await ask('turns.example'));
  });

  shows('transport overrides the protocol that the client used', async () => {
    await typed.dig(own('a.tcp.example'));
    await typed.dig(own('a.udp.example'), { tcp: true });
    await soon(() =>
      expect([...asked(own('a.tcp.example')), ...asked(own('a.udp.example'))].join()).toMatch(/ tcp,.* udp$/),
    );
  });

  shows('an upstream with a certificate for another name is not trusted', async () => {
    expect(await soon(() => typed.dig('a.impostor.example'))).toMatchObject({ status: 'SERVFAIL' });
    expect(asked('a.impostor.example')).toEqual([]);
  });

  shows('queries past maxConcurrent are refused', async () => {
    const { stdout } = await cluster.run(`for n in 1 2 3; do dig @${typed.address} $n.slow.example & done; wait`);
    expect(stdout).toContain('status: REFUSED');
    expect(stdout).toContain('status: NOERROR');
  });

  shows("the cache spares the upstream, and without one the node's resolver gets every query", async () => {
    for (let n = 0; n < 2; n++) {
      expect((await typed.dig(own('cached.example'))).ttls[0]).toBeLessThanOrEqual(30);
      expect(await bare.dig(own('uncached.example'))).toMatchObject({ answers: ['192.0.2.100'], ttls: [60] });
    }
    await soon(() => expect(asked(own('uncached.example'))).toHaveLength(2));
    expect(asked(own('cached.example'))).toHaveLength(1);
  });

  shows('clusterDomain renames Services, and podRecords decides which pods have names', async () => {
    expect(await bare.answers('kubernetes.default.svc.k8s.example')).toEqual(['10.96.0.1']);
    const { podIP } = (await bare.pods())[0].status;
    const pod = `${podIP.replaceAll('.', '-')}.${bare.namespace}.pod`;
    await soon(async () => expect(await bare.answers(`${pod}.k8s.example`)).toEqual([podIP]));
    expect((await bare.dig(`10-9-9-9.${bare.namespace}.pod.k8s.example`)).status).toBe('NXDOMAIN');
    expect((await caching.dig(`${pod}.cluster.local`)).status).toBe('NXDOMAIN');
  });

  shows('queries are logged by class and in the given format', async () => {
    await typed.dig('found.example');
    for (const name of ['no.default.svc.cluster.local', 'no.zone.example']) {
      await typed.dig(name);
      await soon(async () => expect(await typed.logs()).toContain(`denied "${name}." #NXDOMAIN`));
    }
    expect(await typed.logs()).not.toContain('found.example');
    await soon(async () => expect(await bare.logs()).toContain('A IN warm.example.'));
  });

  shows('metrics are served unless they are off', async () => {
    expect((await cluster.request(`http://${typed.address}:9153/metrics`)).body).toContain('coredns_dns_requests');
    const url = `http://${(await bare.pods())[0].status.podIP}:9153/metrics`;
    await expect(cluster.request(url)).rejects.toThrow('status 7');
  });

  shows('a plugin takes effect, and other ports and TLS are served through the Service', async () => {
    expect((await typed.dig('other.example', { type: 'MX' })).status).toBe('REFUSED');
    expect(await typed.answers('other.example', { port: 5353 })).toEqual(['192.0.2.22']);
    const overTls = [`+tls-ca=${upstreams.certificate}`, '+tls-hostname=dns.example', '+short'];
    expect((await cluster.run(['dig', `@${typed.address}`, 'other.example', ...overTls])).stdout).toBe('192.0.2.23\n');
  });

  shows('a whole Corefile serves with its own probe ports, imports and variables', async () => {
    expect(await whole.answers(API)).toEqual(['10.96.0.1']);
    expect(await whole.answers('other.example')).toEqual(['192.0.2.2']);
    expect(await whole.answers('a.custom.example')).toEqual(['192.0.2.32']);
    expect(await whole.answers('node.example')).toEqual(['192.0.2.31']);
  });

  shows("k3sFiles serves the nodes' names and both kinds of addition, beside hosts", async () => {
    const names = ['node', 'a.custom', 'override', 'fixed', 'other'].map((name) => `${name}.example`);
    expect((await Promise.all(names.map((name) => k3s.answers(name)))).flat()).toEqual([
      '192.0.2.31',
      '192.0.2.32',
      '10.96.0.1',
      '192.0.2.10',
      '192.0.2.100',
    ]);
  });

  shows('a file from a ConfigMap is followed without a rollout', async () => {
    const data = { NodeHosts: '192.0.2.31 node.example\n192.0.2.33 new.example\n' };
    await whole.kubectl('patch', 'configmap', 'nodes', '-p', JSON.stringify({ data }));
    await soon(async () => expect(await whole.answers('new.example')).toEqual(['192.0.2.33']));
  });
}
