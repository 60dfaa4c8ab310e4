// A second DNS and a Traefik, with values that are unknown in a preview, secret, or made inside the component's namespace.
import { readFileSync } from 'node:fs';
import * as k8s from '@pulumi/kubernetes';
import * as pulumi from '@pulumi/pulumi';
import { AddonGroup, CoreDns, Traefik } from 'kube-addons/pulumi';

const config = new pulumi.Config();
const source = new k8s.core.v1.ConfigMap('source');
const computed = <T>(value: T) => source.id.apply(() => value);

const parent = new AddonGroup('platform', {
  cluster: { distribution: 'kubeadm' },
  placement: { controlPlane: 'require', nodeSelector: { 'kubernetes.io/os': computed('linux') } },
});

const dns = new CoreDns(
  'dns',
  {
    name: 'platform',
    clusterIP: '10.96.0.53',
    replicas: computed(2),
    hosts: { 'vault.test': pulumi.secret(config.require('vault')) },
  },
  { parent },
);

const [secretName, resolveSecretName] = pulumi.deferredOutput<string>();
const edge = new Traefik(
  'edge',
  {
    name: 'platform',
    expose: { type: 'HostPort', httpPort: 8180, httpsPort: 8143, address: 'platform.test' },
    drainSeconds: 1,
    tls: { secretName },
    extraArgs: [computed('--core.defaultRuleSyntax=v3')],
    patch: { workload: [{ op: 'add', path: '/spec/revisionHistoryLimit', value: computed(3) }] },
  },
  { parent },
);
const secret = new k8s.core.v1.Secret('certificate', {
  metadata: { namespace: edge.namespace },
  type: 'kubernetes.io/tls',
  stringData: { 'tls.crt': readFileSync('tls.crt', 'utf8'), 'tls.key': readFileSync('tls.key', 'utf8') },
});
resolveSecretName(secret.metadata.name);

// As the kubelets' config would.
new k8s.core.v1.ConfigMap('kubelets', { data: { clusterDNS: dns.clusterIP } });

export const { addresses } = edge;
