import * as k8s from '@pulumi/kubernetes';
import { defineAddon } from 'kube-addons';
import { Addon, AddonGroup } from 'kube-addons/pulumi';
import * as z from 'zod';

const greeter = defineAddon({
  name: 'greeter',
  image: 'docker.io/library/busybox:1.37.0',
  resources: { cpu: '50m', memory: '32Mi' },
  settings: z.object({ greeting: z.string() }),
  build: ({ settings }) => ({
    command: ['httpd', '-f', '-p', '8080', '-h', '/etc/addon'],
    ports: [{ name: 'http', port: 8080, servicePort: 80 }],
    healthCheck: { port: 'http' },
    files: { 'index.html': settings.greeting },
  }),
});

const { id } = new k8s.core.v1.ConfigMap('greeting', { metadata: { name: 'greeting' } });
const parent = new AddonGroup('addons', { placement: { controlPlane: 'require' } });
new Addon(
  'greeter',
  greeter,
  { settings: { greeting: id.apply((it) => `hello from ${it.split('/').at(-1)}`) } },
  { parent },
);
