import { remember } from '../../kube/remember';
import type { Labels, Volume, VolumeMount } from '../../kube/types';
import { toYamlDocument } from '../../kube/yaml/write';
import { revisionFiles } from '../../workload/pod';
import type { Listeners } from './ports';
import type { TraefikSettings } from './schema';

// What no flag can set goes through Traefik's file provider, which needs no CRDs.

/** Traefik reads this folder and those below it, and again whenever something in it changes. */
export const FILES_FOLDER = '/etc/traefik-files';
// At the top of the volume, Traefik would find our file twice: through the kubelet's link, and where it really is.
const SUBFOLDER = 'kube-addons/';

// The most that a route may have is the platform's largest integer less 1000. atoi stops at that integer.
const TOP_PRIORITY = '{{ sub (atoi `99999999999999999999`) 1000 }}';

/** Takes all but /ping and /metrics on those two ports, ahead of any route that names their entry points. */
function closedPorts({ health, metrics }: Listeners): object {
  const route = { entryPoints: [health.name, ...(metrics ? [metrics.name] : [])], priority: TOP_PRIORITY };
  const http = { ...route, rule: 'PathRegexp(`.*`)', service: 'noop@internal' };
  return {
    http: { routers: { closed: http, 'closed-tls': { ...http, tls: {} } } },
    tcp: {
      routers: { closed: { ...route, rule: 'HostSNI(`*`)', service: 'closed', tls: {} } },
      services: { closed: { loadBalancer: { servers: [] } } },
    },
  };
}

function tlsSettings({ secretName, minVersion }: TraefikSettings['tls']): object | undefined {
  if (!secretName && !minVersion) return undefined;
  const defaultCertificate = {
    certFile: `${FILES_FOLDER}/${SUBFOLDER}tls.crt`,
    keyFile: `${FILES_FOLDER}/${SUBFOLDER}tls.key`,
  };
  return {
    tls: {
      ...(secretName && { stores: { default: { defaultCertificate } } }),
      ...(minVersion && { options: { default: { minVersion: `VersionTLS${minVersion.replace('.', '')}` } } }),
    },
  };
}

const jsonToYaml = remember((json) => toYamlDocument(JSON.parse(json)));

export function buildFiles(
  { tls }: TraefikSettings,
  listeners: Listeners,
): { podAnnotations: Labels; volume: Volume; mount: VolumeMount } {
  const text = jsonToYaml(JSON.stringify({ ...closedPorts(listeners), ...tlsSettings(tls) }));
  const { podAnnotations, source } = revisionFiles({ 'traefik.yaml': text }, SUBFOLDER);
  // In the same volume, so that a renewed certificate counts as a change.
  const items = ['tls.crt', 'tls.key'].map((key) => ({ key, path: SUBFOLDER + key }));
  const secrets = tls.secretName ? [{ secret: { name: tls.secretName, items } }] : [];
  return {
    podAnnotations,
    volume: { name: 'files', projected: { sources: [source, ...secrets] } },
    mount: { name: 'files', mountPath: FILES_FOLDER, readOnly: true },
  };
}
