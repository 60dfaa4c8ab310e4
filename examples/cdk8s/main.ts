import { App, Chart, Size } from 'cdk8s';
import * as kplus from 'cdk8s-plus-27';
import { CoreDns, placeWorkloads, Traefik } from 'kube-addons/cdk8s';

const app = new App();
const chart = new Chart(app, 'cluster', { disableResourceNameHashes: true });

const cluster = { distribution: 'kubeadm', kubernetesVersion: '1.34' } as const;
const placement = { controlPlane: 'require' } as const;

const dns = new CoreDns(chart, 'dns', {
  cluster,
  placement,
  // Say so once kubeadm has been told to leave CoreDNS alone. Until then, a warning explains how.
  bundledDnsDisabled: true,
  resources: { limits: { cpu: kplus.Cpu.millis(200), memory: Size.mebibytes(170) } },
});
const traefik = new Traefik(chart, 'traefik', {
  cluster,
  placement,
  kind: 'DaemonSet',
  expose: { type: 'HostPort', address: 'ingress.example' },
});

// An ordinary cdk8s-plus app.
const page = new kplus.ConfigMap(chart, 'page', { data: { 'index.html': 'Hello from cdk8s-plus\n' } });
const web = new kplus.Deployment(chart, 'web', {
  containers: [
    {
      image: 'docker.io/library/busybox:1.37.0',
      imagePullPolicy: kplus.ImagePullPolicy.IF_NOT_PRESENT,
      command: ['httpd', '-f', '-p', '8080', '-h', '/www'],
      portNumber: 8080,
      securityContext: { user: 65532 },
      resources: { cpu: { request: kplus.Cpu.millis(10) }, memory: { limit: Size.mebibytes(32) } },
      volumeMounts: [{ path: '/www', volume: kplus.Volume.fromConfigMap(chart, 'www', page) }],
    },
  ],
});

// Traefik serves it.
new kplus.Ingress(chart, 'ingress', {
  className: traefik.ingressClassName,
  rules: [{ host: 'hello.example', backend: kplus.IngressBackend.fromService(web.exposeViaService()) }],
});

// It may call DNS, and nothing else.
dns.allowLookupsFrom(web);

// It may run on a control plane node, so the example works on a cluster that has no other.
placeWorkloads(web, { cluster, placement: { controlPlane: 'allow' } });

app.synth();
