import * as pulumi from '@pulumi/pulumi';
import { Traefik } from 'kube-addons/pulumi';

new Traefik('edge', {
  name: 'crowded',
  replicas: new pulumi.Config().requireNumber('replicas'),
  logLevel: pulumi.output('DEBUG' as const),
  cluster: { distribution: 'kubeadm' },
  placement: { controlPlane: 'require' },
  expose: { type: 'HostPort', httpPort: 8480, httpsPort: 8443, address: 'crowded.test' },
});
