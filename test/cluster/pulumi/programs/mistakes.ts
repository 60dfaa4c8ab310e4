import * as pulumi from '@pulumi/pulumi';
import { AddonGroup, CoreDns, Traefik } from 'kube-addons/pulumi';

const parent = new AddonGroup('addons', { cluster: { distribution: 'kubeadm' } });
const expose = { type: 'ClusterIP' } as const;

new CoreDns('dns', { name: 'mistaken', clusterIP: pulumi.secret('hunter2') }, { parent });
new Traefik('public', { expose, name: 'twin', namespace: 'public' }, { parent });
new Traefik('internal', { expose, name: 'twin', namespace: pulumi.output('internal') }, { parent });
