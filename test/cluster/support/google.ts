import { generateKeyPairSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Cluster, HOST_IP } from '../harness';

export const GOOGLE = { project: 'test-project', zone: 'europe-west1-b', network: 'test', address: '192.0.2.80' };
const [metadataPort, apiPort] = [8780, 8743];
const API = `https://${HOST_IP}:${apiPort}`;
const TOKEN_BODY = 'proof-of-identity';
const CA = { name: 'google-mock-ca', folder: '/etc/google-mock' };

export interface GoogleCall {
  verb: string;
  path: string;
  token?: string;
  status: number;
  body: string;
}

/** Starts the mock of Google in the cluster's network, and gives all that points a controller at it and nowhere else. */
export async function startGoogleMock(cluster: Cluster) {
  const [keyFile, certFile] = [cluster.writeFile('google.key', ''), cluster.writeFile('google.crt', '')];
  await cluster.run(
    `openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=mock -addext subjectAltName=IP:${HOST_IP} -keyout ${keyFile} -out ${certFile}`,
  );
  const tls = { key: readFileSync(keyFile, 'utf8'), cert: readFileSync(certFile, 'utf8') };
  const { publicKey, privateKey } = generateKeyPairSync('rsa', {
    modulusLength: 2048,
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  });
  const settings = { ...GOOGLE, host: HOST_IP, metadataPort, apiPort, tls, publicKey, tokenBody: TOKEN_BODY };
  const mock = cluster.spawn([process.execPath, join(__dirname, 'google-mock.mjs'), JSON.stringify(settings)]);
  await mock.waitForOutput(/^listening$/m);
  const apiEndpoint = `${API}/compute/v1/`;
  const add = (path: string, value: object) => ({ op: 'add', path: `/spec/template/spec/${path}/-`, value });

  return {
    apiEndpoint,
    calls: (): GoogleCall[] => (mock.stdout.match(/^\{.*\}$/gm) ?? []).map((line) => JSON.parse(line)),
    /** The mock answers this key with a token that is the account's name. */
    keyOf: (account: string) =>
      JSON.stringify({
        type: 'service_account',
        project_id: GOOGLE.project,
        client_email: account,
        private_key: privateKey,
        token_uri: `${API}/token`,
      }),
    gceConfWithTokenUrl: `[global]\napi-endpoint = ${apiEndpoint}\ntoken-url = ${API}/token-url\ntoken-body = ${TOKEN_BODY}\nnode-tags = test-node\n`,
    certificateIn: (namespace: string) => ({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: CA.name, namespace },
      data: { 'ca.crt': tls.cert },
    }),
    /** Names the metadata host and trusts the mock's certificate. */
    workloadPatch: [
      add('containers/0/env', { name: 'GCE_METADATA_HOST', value: `${HOST_IP}:${metadataPort}` }),
      add('containers/0/env', { name: 'SSL_CERT_FILE', value: `${CA.folder}/ca.crt` }),
      add('containers/0/volumeMounts', { name: CA.name, mountPath: CA.folder }),
      add('volumes', { name: CA.name, configMap: { name: CA.name } }),
    ],
  };
}
