import { renderConfig, toYaml } from 'kube-addons';
import { haproxy } from './haproxy';
import { nodeAgent } from './node-agent';

const { objects, warnings } = renderConfig(
  {
    cluster: { distribution: 'kubeadm' },
    haproxy: {
      kind: 'DaemonSet',
      placement: { controlPlane: 'require' },
      ports: { http: { hostPort: 80 }, https: { hostPort: 443 } },
    },
    nodeAgent: { placement: { controlPlane: 'allow' }, settings: { intervalSeconds: 5 } },
  },
  { addons: [haproxy, nodeAgent] },
);
for (const warning of warnings) console.warn(`warning: ${warning}`);
process.stdout.write(toYaml(objects));
