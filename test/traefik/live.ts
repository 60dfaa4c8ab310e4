import { readFileSync } from 'node:fs';
import { renderTraefik } from '../../src/addons/traefik';
import { type Cluster, eventually } from '../cluster/harness';

// Many instances share two small nodes, and no test here is about the pace of a rollout.
const SMALL_AND_QUICK = {
  resources: { requests: { cpu: '10m' }, qos: 'burstable' },
  drainSeconds: 1,
  patch: { workload: [{ op: 'replace', path: '/spec/minReadySeconds', value: 0 }] },
};

export function instanceObjects(name: string, props: any) {
  const replicas = props.kind || props.hpa ? undefined : 1;
  return renderTraefik({ name, replicas, ...SMALL_AND_QUICK, ...props }).objects;
}

const SEND_TCP = `const [host, port, text] = process.argv.slice(1);
require('net').connect(+port, host).setTimeout(10000, () => process.exit(1)).on('data', (data) => process.stdout.write(data)).write(text);`;

// A QUIC server answers a version that it does not speak with version 0 and a list of those that it does.
const ASK_QUIC = `const [host, port] = process.argv.slice(1), packet = Buffer.alloc(1200);
packet.write('c01a2a3a4a08010203040506070800', 'hex');
setTimeout(() => process.exit(1), 3000);
require('dgram').createSocket('udp4').on('message', (reply) => { console.log(reply.readUInt32BE(1)); process.exit(0); }).send(packet, +port, host);`;

/** What the Traefik suite does with its cluster. Each instance lives in a namespace of its own name. */
export function liveHelpers(cluster: Cluster) {
  const pod = async (name: string) => (await cluster.pods('app.kubernetes.io/name=traefik', name))[0];
  const log = async (name: string) =>
    (await cluster.kubectl(['logs', '-n', name, (await pod(name)).metadata.name])).stdout;

  /** Retries a check. A failure shows the end of the instance's log. */
  async function soon<T>(name: string, check: () => Promise<T>, timeoutMs = 60_000): Promise<T> {
    try {
      return await eventually(check, { timeoutMs, intervalMs: 1000 });
    } catch (error) {
      throw new Error(`${String(error)}\nLog of ${name}:\n${(await log(name).catch(String)).slice(-2500)}`);
    }
  }

  return {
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
      const [cert, key] = ['crt', 'key'].map((ending) => cluster.writeFile(`${namespace}-${label}.${ending}`, ''));
      await cluster.run(
        'openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 ' +
          `-subj /CN=${label} -addext subjectAltName=DNS:secure.test -out ${cert} -keyout ${key}`,
      );
      const stringData = { 'tls.crt': readFileSync(cert!, 'utf8'), 'tls.key': readFileSync(key!, 'utf8') };
      const metadata = { name: 'cert', namespace };
      await cluster.apply({ apiVersion: 'v1', kind: 'Secret', type: 'kubernetes.io/tls', metadata, stringData });
      return (address: string, port: number) => ['--cacert', cert!, '--connect-to', `::${address}:${port}`];
    },
  };
}
