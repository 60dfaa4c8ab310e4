import type { Labels, PodSpec } from '../../kube/types';
import type { Context } from '../../workload/context';
import { buildPod, gracePeriodSeconds, httpProbes } from '../../workload/pod';
import { buildFiles } from './files';
import { type Flags, toArgs } from './flags';
import { containerPorts, type Listeners } from './ports';
import type { TraefikSettings } from './schema';

// /ping answers before the first routes are loaded, so readiness has to wait a moment for them.
const ROUTE_LOADING_SECONDS = 4;

export function buildTraefikPod(
  context: Context<TraefikSettings>,
  { image, serviceAccountName }: { image: string; serviceAccountName: string },
  listeners: Listeners,
  flags: Flags,
): { pod: PodSpec; podAnnotations: Labels } {
  const { props } = context;
  const { type, runAsRoot } = props.expose;
  const files = buildFiles(props, listeners);
  const ping = { path: '/ping', port: listeners.health.containerPort };

  const pod = buildPod(context, {
    serviceAccountName,
    sizing: { defaults: { cpu: '250m', memory: '256Mi' }, given: props.resources, path: ['resources'] },
    extras: props,
    container: {
      name: 'traefik',
      image,
      args: [...toArgs(flags), ...(props.extraArgs ?? [])],
      ports: containerPorts(listeners, props.expose),
      ...httpProbes(ping, ping, ROUTE_LOADING_SECONDS),
      // Large request bodies are buffered in /tmp.
      volumeMounts: [{ name: 'tmp', mountPath: '/tmp' }, files.mount],
      securityContext: runAsRoot ? { capabilities: { add: ['NET_BIND_SERVICE'] } } : undefined,
    },
    spec: {
      ...(type === 'HostNetwork' && { hostNetwork: true, dnsPolicy: 'ClusterFirstWithHostNet' }),
      terminationGracePeriodSeconds: gracePeriodSeconds(props.drainSeconds, props.timeouts.shutdownSeconds),
      securityContext: runAsRoot ? { runAsNonRoot: false, runAsUser: 0, runAsGroup: 0 } : undefined,
      volumes: [{ name: 'tmp', emptyDir: {} }, files.volume],
    },
  });
  return { pod, podAnnotations: files.podAnnotations };
}
