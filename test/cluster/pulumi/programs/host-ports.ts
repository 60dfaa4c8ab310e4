import * as pulumi from '@pulumi/pulumi';
import { AddonGroup, Traefik } from 'kube-addons/pulumi';

const config = new pulumi.Config();
const parent = config.getBoolean('grouped') ? new AddonGroup('addons') : undefined;

// Its pods hold the ports on every node that they may run on.
new Traefik(
  'edge',
  {
    name: config.require('name'),
    kind: config.require<'Deployment' | 'DaemonSet'>('kind'),
    cluster: { distribution: 'kubeadm' },
    placement: { controlPlane: 'require' },
    expose: { type: 'HostPort', httpPort: 8280, httpsPort: 8243, address: 'ports.test' },
    resources: { requests: { cpu: '100m' } },
    drainSeconds: 1,
  },
  { parent },
);
