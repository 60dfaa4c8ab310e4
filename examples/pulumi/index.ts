import * as k8s from '@pulumi/kubernetes';
import * as pulumi from '@pulumi/pulumi';
import { AddonGroup, CoreDns, Traefik } from 'kube-addons/pulumi';

const config = new pulumi.Config();
const address = config.get('address') ?? 'hello.example';

const addons = new AddonGroup('addons', {
  cluster: { distribution: 'kubeadm' },
  placement: { controlPlane: 'require' },
});

// Only DNS gets a provider that may write over objects that exist.
const adopting = new k8s.Provider('adopting', { upsertExistingObjects: true });
const dns = new CoreDns(
  'dns',
  { takeOver: { force: config.getBoolean('force') ?? true }, hosts: config.getObject('hosts') },
  { parent: addons, provider: adopting },
);

const edge = new Traefik('edge', { expose: { type: 'HostPort', address } }, { parent: addons });

const labels = { app: 'hello' };
const command = ['sh', '-c', 'echo hello >/tmp/index.html && exec httpd -f -p 8080 -h /tmp'];
const hello = new k8s.apps.v1.Deployment('hello', {
  spec: {
    selector: { matchLabels: labels },
    template: {
      metadata: { labels },
      spec: {
        terminationGracePeriodSeconds: 1,
        containers: [{ name: 'hello', image: 'docker.io/library/busybox:1.37.0', command }],
      },
    },
  },
});
const service = new k8s.core.v1.Service(
  'hello',
  { spec: { selector: labels, ports: [{ port: 80, targetPort: 8080 }] } },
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
