import * as k8s from '@pulumi/kubernetes';
import * as pulumi from '@pulumi/pulumi';
import { CoreDns, Traefik } from 'kube-addons/pulumi';

const address = new pulumi.Config().get('address') ?? 'hello.example';
const cluster = { distribution: 'kubeadm' } as const;
const placement = { controlPlane: 'require' } as const;

// Only DNS gets a provider that may write over objects that exist.
const adopting = new k8s.Provider('adopting', { upsertExistingObjects: true });
const dns = new CoreDns('dns', { cluster, placement, takeOver: true }, { provider: adopting });

const edge = new Traefik('edge', { cluster, placement, expose: { type: 'HostPort', address } });

const labels = { app: 'hello' };
const hello = new k8s.apps.v1.Deployment('hello', {
  spec: {
    selector: { matchLabels: labels },
    template: {
      metadata: { labels },
      spec: { containers: [{ name: 'hello', image: 'docker.io/traefik/whoami:v1.10.1' }] },
    },
  },
});
const service = new k8s.core.v1.Service(
  'hello',
  { spec: { selector: labels, ports: [{ port: 80 }] } },
  { dependsOn: hello },
);
const backend = { service: { name: service.metadata.name, port: { number: 80 } } };
new k8s.networking.v1.Ingress('hello', {
  spec: {
    ingressClassName: edge.ingressClassName,
    rules: [{ http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }],
  },
});

export const dnsAddress = dns.clusterIP;
export const url = pulumi.interpolate`http://${edge.address}/`;
