import { readFileSync } from 'node:fs';
import { eventually, HOST_IP } from '../harness';
import type { Instances } from './instances';

const DIRECTORY = `${HOST_IP}:14000`;
const MANAGEMENT = `${HOST_IP}:15000`;
const DNS = `${HOST_IP}:8053`;
const DNS_MANAGEMENT = `${HOST_IP}:8055`;
const DNS_API_PORT = 8056;

// The API of Traefik's DNS provider httpreq, in front of the one of Pebble's DNS server.
const DNS_API = `require('http').createServer(async (request, response) => {
  const { fqdn: host, value } = await require('stream/consumers').json(request);
  if (request.url === '/present') await fetch('http://${DNS_MANAGEMENT}/set-txt', { method: 'POST', body: JSON.stringify({ host, value }) });
  response.end();
}).listen(${DNS_API_PORT}, '${HOST_IP}', () => console.log('listening'));`;

/** Starts a certificate authority for tests in the cluster's network, with a DNS server that knows only our names. */
export async function startPebble({ cluster, selfSigned }: Instances) {
  const { cert, key } = await selfSigned('pebble', `IP:${HOST_IP}`);
  const pebble = {
    listenAddress: DIRECTORY,
    managementListenAddress: MANAGEMENT,
    certificate: cert,
    privateKey: key,
    httpPort: 80,
    tlsPort: 443,
  };
  const switchedOff = ['defaultIPv4', 'defaultIPv6', 'http01', 'https01', 'tlsalpn01'].map((flag) => `-${flag}=`);
  cluster.spawn(['pebble-challtestsrv', `-dns01=${DNS}`, `-management=${DNS_MANAGEMENT}`, ...switchedOff]);
  cluster.spawn(
    ['pebble', '-config', cluster.writeFile('pebble.json', JSON.stringify({ pebble })), '-dnsserver', DNS],
    {
      env: { PEBBLE_VA_NOSLEEP: '1', PEBBLE_WFE_NONCEREJECT: '0' },
    },
  );
  await cluster.spawn([process.execPath, '-e', DNS_API]).waitForOutput(/listening/);

  const curl = (...args: string[]) => eventually(() => cluster.run(['curl', '-qsSf', ...args]), { timeoutMs: 60_000 });
  const root = await curl('--cacert', cert, `https://${MANAGEMENT}/roots/0`);
  return {
    directory: `https://${DIRECTORY}/dir`,
    serverCertificate: readFileSync(cert, 'utf8'),
    /** The root of the certificates that it issues. */
    rootFile: cluster.writeFile('pebble-root.crt', root.stdout),
    dnsServer: DNS,
    dnsApi: `http://${HOST_IP}:${DNS_API_PORT}`,
    addAddress: (host: string, address: string) =>
      curl('-d', JSON.stringify({ host, addresses: [address] }), `http://${DNS_MANAGEMENT}/add-a`),
  };
}

export type Pebble = Awaited<ReturnType<typeof startPebble>>;
