import { execFileSync } from 'node:child_process';
import { HOST_IP } from '../../test/cluster/harness/local-cluster';

export const INGRESS_CLASS = 'capacity';
export const BACKEND_PORT = 8080;
export const PODS_PER_SERVICE = 10;

const KEY_FLAGS = {
  rsa2048: ['rsa:2048'],
  rsa4096: ['rsa:4096'],
  ecdsa: ['ec', '-pkeyopt', 'ec_paramgen_curve:P-256'],
};
export type KeyType = keyof typeof KEY_FLAGS;

export const hostOf = (name: string): string => `${name}.test`;

/** A self-signed certificate and its key, as the data of a TLS Secret. */
export function certificate(keyType: KeyType, host: string): Record<string, string> {
  const subject = ['-subj', `/CN=${host}`, '-addext', `subjectAltName=DNS:${host}`];
  const args = ['req', '-x509', '-nodes', '-keyout', '-', '-newkey', ...KEY_FLAGS[keyType], ...subject];
  const pem = execFileSync('openssl', args, { encoding: 'utf8', stdio: 'pipe' });
  const split = pem.indexOf('-----BEGIN CERTIFICATE');
  return { 'tls.key': btoa(pem.slice(0, split)), 'tls.crt': btoa(pem.slice(split)) };
}

export function secret(name: string, data: Record<string, string>): object {
  return { apiVersion: 'v1', kind: 'Secret', metadata: { name }, type: 'kubernetes.io/tls', data };
}

// kube-proxy leaves these alone. It would need the whole machine to program thousands of them.
const NOT_PROXIED = { 'service.kubernetes.io/service-proxy-name': 'none' };

export function service(name: string): object {
  const spec = { ports: [{ name: 'http', port: 80 }] };
  return { apiVersion: 'v1', kind: 'Service', metadata: { name, labels: NOT_PROXIED }, spec };
}

/** Neither add-on watches pods. They see them as the endpoints of a Service. */
export function endpoints(name: string, addresses: string[]): object {
  return {
    apiVersion: 'discovery.k8s.io/v1',
    kind: 'EndpointSlice',
    metadata: { name, labels: { ...NOT_PROXIED, 'kubernetes.io/service-name': name } },
    addressType: 'IPv4',
    ports: [{ name: 'http', port: BACKEND_PORT }],
    endpoints: addresses.map((address, index) => ({
      addresses: [address],
      conditions: { ready: true, serving: true, terminating: false },
      nodeName: 'cp1',
      targetRef: { kind: 'Pod', namespace: 'default', name: `${name}-5d4f8b7c9-${index}` },
    })),
  };
}

/** One host, with the Secret of the same name. */
export function ingress(name: string, serviceName: string): object {
  const backend = { service: { name: serviceName, port: { number: 80 } } };
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { name },
    spec: {
      ingressClassName: INGRESS_CLASS,
      tls: [{ hosts: [hostOf(name)], secretName: name }],
      rules: [{ host: hostOf(name), http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }],
    },
  };
}

/** What every part needs: a host for each type of key, whose backend is the load generator. */
export function baseObjects(): object[] {
  const ingressClass = { apiVersion: 'networking.k8s.io/v1', kind: 'IngressClass', metadata: { name: INGRESS_CLASS } };
  return [
    { ...ingressClass, spec: { controller: 'traefik.io/ingress-controller' } },
    service('backend'),
    endpoints('backend', [HOST_IP]),
    ...(Object.keys(KEY_FLAGS) as KeyType[]).flatMap((keyType) => [
      secret(keyType, certificate(keyType, hostOf(keyType))),
      ingress(keyType, 'backend'),
    ]),
  ];
}
