import type { Labels, PodSpec, Volume, VolumeMount } from '../../kube/types';
import { toYamlDocument } from '../../kube/yaml/write';
import type { Context } from '../../workload/context';
import { buildPod, gracePeriodSeconds, httpProbes, revisionFiles } from '../../workload/pod';
import { type Flags, toArgs } from './flags';
import { containerPorts, type Listeners } from './ports';
import type { TraefikSettings } from './schema';

const TLS_FOLDER = '/etc/traefik-tls';
// /ping answers before the first routes are loaded, so readiness has to wait a moment for them.
const ROUTE_LOADING_SECONDS = 4;

interface TlsFiles {
  flags: Flags;
  podAnnotations: Labels;
  volume: Volume;
  mount: VolumeMount;
}

/** No flag sets a default certificate or a TLS version. The file provider does, and needs no CRDs. */
function tlsFiles({ secretName, minVersion }: TraefikSettings['tls']): TlsFiles | undefined {
  if (!secretName && !minVersion) return undefined;
  const defaultCertificate = { certFile: `${TLS_FOLDER}/tls.crt`, keyFile: `${TLS_FOLDER}/tls.key` };
  const tls = {
    ...(secretName && { stores: { default: { defaultCertificate } } }),
    ...(minVersion && { options: { default: { minVersion: `VersionTLS${minVersion.replace('.', '')}` } } }),
  };
  const { podAnnotations, source } = revisionFiles({ 'tls.yaml': toYamlDocument({ tls }) });
  // In the watched folder, so that a renewed certificate makes Traefik read it again.
  const items = ['tls.crt', 'tls.key'].map((key) => ({ key, path: key }));
  return {
    flags: { 'providers.file.directory': TLS_FOLDER },
    podAnnotations,
    volume: {
      name: 'tls',
      projected: { sources: [source, ...(secretName ? [{ secret: { name: secretName, items } }] : [])] },
    },
    mount: { name: 'tls', mountPath: TLS_FOLDER, readOnly: true },
  };
}

export function buildTraefikPod(
  context: Context<TraefikSettings>,
  { image, serviceAccountName }: { image: string; serviceAccountName: string },
  listeners: Listeners,
  flags: Flags,
): { pod: PodSpec; podAnnotations?: Labels } {
  const { props } = context;
  const { type, runAsRoot } = props.expose;
  const tls = tlsFiles(props.tls);
  const ping = { path: '/ping', port: listeners.health.containerPort };

  const pod = buildPod(context, {
    serviceAccountName,
    sizing: { defaults: { cpu: '250m', memory: '256Mi' }, given: props.resources, path: ['resources'] },
    extras: props,
    container: {
      name: 'traefik',
      image,
      args: toArgs(context, { ...flags, ...tls?.flags }),
      ports: containerPorts(listeners, props.expose),
      ...httpProbes(ping, ping, ROUTE_LOADING_SECONDS),
      // Large request bodies are buffered in /tmp.
      volumeMounts: [{ name: 'tmp', mountPath: '/tmp' }, ...(tls ? [tls.mount] : [])],
      securityContext: runAsRoot ? { capabilities: { add: ['NET_BIND_SERVICE'] } } : undefined,
    },
    spec: {
      ...(type === 'HostNetwork' && { hostNetwork: true, dnsPolicy: 'ClusterFirstWithHostNet' }),
      terminationGracePeriodSeconds: gracePeriodSeconds(props.drainSeconds, props.timeouts.shutdownSeconds),
      securityContext: runAsRoot ? { runAsNonRoot: false, runAsUser: 0, runAsGroup: 0 } : undefined,
      volumes: [{ name: 'tmp', emptyDir: {} }, ...(tls ? [tls.volume] : [])],
    },
  });
  return { pod, podAnnotations: tls?.podAnnotations };
}
