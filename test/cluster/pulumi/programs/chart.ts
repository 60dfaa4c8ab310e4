import * as k8s from '@pulumi/kubernetes';
import * as pulumi from '@pulumi/pulumi';
import { placeWorkloads } from 'kube-addons/pulumi';

const chart = new pulumi.Config().require('chart');
const namespace = new k8s.core.v1.Namespace('charts', { metadata: { name: 'charts' } }).metadata.name;

pulumi.runtime.registerResourceTransform(
  placeWorkloads({
    placement: { controlPlane: 'require', priorityClassName: 'system-cluster-critical' },
    exclude: { names: ['excluded'] },
  }),
);

new k8s.helm.v4.Chart('wide', { chart, namespace });
new k8s.helm.v4.Chart('excluded', { chart, namespace });
new k8s.helm.v4.Chart(
  'near',
  { chart, namespace },
  { transforms: [placeWorkloads({ placement: { controlPlane: 'avoid' } })] },
);

const labels = { app: 'outputs' };
const image = pulumi.secret('docker.io/library/busybox:1.37.0');
new k8s.apps.v1.Deployment('outputs', {
  metadata: { namespace },
  spec: {
    selector: { matchLabels: labels },
    template: {
      metadata: { labels },
      spec: { terminationGracePeriodSeconds: 1, containers: [{ name: 'app', image, command: ['sleep', '3600'] }] },
    },
  },
});
