import { defineAddon } from 'kube-addons';
import * as z from 'zod';

const PORT = 9101;

const script = (intervalSeconds: number) => String.raw`trap exit TERM
write() {
  awk -F'[: ]+' 'NR > 2 { sub(/^ +/, ""); print "node_received_bytes_total{device=\"" $1 "\"} " $2 }' /proc/net/dev >/tmp/next
  mv /tmp/next /tmp/metrics
}
write
httpd -p ${PORT} -h /tmp
while true; do sleep ${intervalSeconds} & wait $!; write; done
`;

/** Serves the traffic counters of its node's network devices, which only a pod on the host network can see. */
export const nodeAgent = defineAddon({
  name: 'node-agent',
  kind: 'DaemonSet',
  image: 'docker.io/library/busybox:1.37.0',
  resources: { cpu: '50m', memory: '32Mi' },
  settings: z.strictObject({ intervalSeconds: z.int().min(1).default(15) }),
  build: ({ settings }) => ({
    command: ['sh', '/etc/addon/run.sh'],
    files: { 'run.sh': script(settings.intervalSeconds) },
    hostNetwork: true,
    ports: [{ name: 'metrics', port: PORT, servicePort: PORT }],
    healthCheck: { port: 'metrics', path: '/metrics' },
    volumes: [{ name: 'tmp', emptyDir: {} }],
    volumeMounts: [{ name: 'tmp', mountPath: '/tmp' }],
  }),
});
