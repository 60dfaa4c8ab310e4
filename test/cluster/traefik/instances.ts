import { readFileSync } from 'node:fs';
import { renderTraefik } from '../../../src/addons/traefik';
import { type Cluster, eventually } from '../harness';

const PROBE = '/spec/template/spec/containers/0/readinessProbe';
const WITHOUT_WAITS = [
  { op: 'replace', path: '/spec/minReadySeconds', value: 0 },
  { op: 'replace', path: `${PROBE}/initialDelaySeconds`, value: 1 },
  { op: 'replace', path: `${PROBE}/periodSeconds`, value: 1 },
];

/** Many instances share two small nodes. Only one with `usualPace` keeps the waits of a real rollout. */
export function instanceObjects(name: string, { usualPace = false, patch = undefined, ...props }: any) {
  return renderTraefik({
    name,
    replicas: props.kind || props.hpa ? undefined : 1,
    expose: { type: 'ClusterIP' },
    resources: { requests: { cpu: '10m' }, qos: 'burstable' },
    drainSeconds: 1,
    ...props,
    patch: { workload: [...(usualPace ? [] : WITHOUT_WAITS), ...(patch?.workload ?? [])] },
  }).objects;
}

export const namespaceObject = (name: string) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });

/** A ConfigMap or a Secret. */
export const dataObject = (kind: string, namespace: string, name: string, data: Record<string, string>) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name, namespace },
  [kind === 'Secret' ? 'stringData' : 'data']: data,
});

const SEND_TCP = `const [host, port, text] = process.argv.slice(1);
require('net').connect(+port, host).setTimeout(10000, () => process.exit(1)).on('data', (data) => process.stdout.write(data)).write(text);`;

// A QUIC server answers a version that it does not speak with version 0 and a list of those that it does.
const ASK_QUIC = `const [host, port] = process.argv.slice(1), packet = Buffer.alloc(1200);
packet.write('c01a2a3a4a08010203040506070800', 'hex');
setTimeout(() => process.exit(1), 3000);
require('dgram').createSocket('udp4').on('message', (reply) => { console.log(reply.readUInt32BE(1)); process.exit(0); }).send(packet, +port, host);`;

/** What the Traefik suite does with its cluster. Each instance lives in a namespace of its own name. */
export function traefikInstances(cluster: Cluster) {
  const installed = new Set<string>();
  const pod = async (name: string) => (await cluster.pods('app.kubernetes.io/name=traefik', name))[0];
  const log = async (name: string) =>
    (await cluster.kubectl(['logs', '-n', name, (await pod(name)).metadata.name])).stdout;

  /** Retries a check. A failure shows the end of the instance's log. */
  async function soon<T>(name: string, check: () => Promise<T>, timeoutMs = 60_000): Promise<T> {
    try {
      return await eventually(check, { timeoutMs, intervalMs: 500 });
    } catch (error) {
      throw new Error(`${String(error)}\nLog of ${name}:\n${(await log(name).catch(String)).slice(-2500)}`);
    }
  }

  /** Writes a self-signed certificate and its key, and gives their paths. */
  async function selfSigned(label: string, subjectAltName: string) {
    const [cert, key] = ['crt', 'key'].map((ending) => cluster.writeFile(`${label}.${ending}`, '')) as [string, string];
    await cluster.run(
      'openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 ' +
        `-subj /CN=${label} -addext subjectAltName=${subjectAltName} -out ${cert} -keyout ${key}`,
    );
    return { cert, key };
  }

  return {
    cluster,
    installed,
    selfSigned,

    /** Applies instances, with any objects that they need, and waits for their rollouts. A new one must draw no warning. */
    async install(instances: Record<string, object>, needed: object[] = []) {
      const objects = Object.entries(instances).flatMap(([name, props]) => instanceObjects(name, props));
      const namespaces = objects.filter(({ kind }) => kind === 'Namespace');
      const ordered = [...namespaces, ...needed, ...objects.filter((it) => !namespaces.includes(it))];
      const { warnings } = await cluster.apply(ordered, { serverSide: true });
      // A change can draw a warning about the old pod, which the namespace's new Pod Security level would not admit.
      if (!Object.keys(instances).some((name) => installed.has(name))) expect(warnings).toEqual([]);
      for (const { kind, metadata } of objects.filter((it) => ['Deployment', 'DaemonSet'].includes(it.kind))) {
        await cluster.rolloutStatus(`${kind}/${metadata.name}`, metadata.namespace, { timeoutSeconds: 150 });
        installed.add(metadata.name);
      }
    },

    serviceIp: (name: string) => cluster.serviceIp(name, name),
    statusOf: async (url: string, options?: object) => (await cluster.request(url, options)).status,
    addressesOf: async (ingress: string) =>
      (await cluster.get('ingress', ingress, '-n', 'apps')).status.loadBalancer.ingress,
    pod,
    log,
    soon,
    podIp: async (name: string): Promise<string> => (await pod(name)).status.podIP,

    /** Waits until the echo app answers. */
    served: (name: string, url: string, options: Parameters<Cluster['request']>[1]) =>
      soon(name, async () => {
        const response = await cluster.request(url, options);
        expect([url, response.status, response.body]).toEqual([url, 200, expect.stringMatching(/^echo\n/)]);
        return response;
      }),

    /** Warnings and errors, but for the one that Traefik always prints and for status updates that lost a race. */
    complaints: async (name: string) =>
      (await log(name))
        .split('\n')
        .filter((line) => / (?:WRN|ERR|FTL) |^[EW]\d{4} |forbidden/i.test(line))
        .filter((line) => !/can reject some encoded characters|the object has been modified/.test(line)),

    /** Sends text that curl cannot, and gives the status and body. */
    async rawRequest(host: string, port: number, lines: string[], from?: string) {
      const text = `${lines.join('\r\n')}\r\n\r\n`;
      const { stdout } = await cluster.run([process.execPath, '-e', SEND_TCP, host, `${port}`, text], { from });
      return { status: Number(stdout.split(' ')[1]), body: stdout.slice(stdout.indexOf('\r\n\r\n') + 4) };
    },

    speaksQuic: async (host: string, port: number) =>
      (await cluster.tryRun([process.execPath, '-e', ASK_QUIC, host, `${port}`])).stdout === '0\n',

    /** Writes a new self-signed certificate for secure.test to the Secret `cert`. Gives curl flags that trust only it. */
    async newCertificate(namespace: string, label: string) {
      const { cert, key } = await selfSigned(`${namespace}-${label}`, 'DNS:secure.test');
      const stringData = { 'tls.crt': readFileSync(cert, 'utf8'), 'tls.key': readFileSync(key, 'utf8') };
      const metadata = { name: 'cert', namespace };
      await cluster.apply({ apiVersion: 'v1', kind: 'Secret', type: 'kubernetes.io/tls', metadata, stringData });
      return (address: string, port: number) => ['--cacert', cert, '--connect-to', `::${address}:${port}`];
    },
  };
}

export type Instances = ReturnType<typeof traefikInstances>;
