import { FEATURE_VERSIONS, supports } from '../../distributions/features';
import type { Labels, PodSpec } from '../../kube/types';
import { isAtLeast } from '../../kube/version';
import type { Context } from '../../workload/context';
import { buildPod, gracePeriodSeconds, httpProbes, revisionFiles } from '../../workload/pod';
import { METRICS_PORT } from '../../workload/server';
import type { ImageChoice } from '../images';
import { type Corefile, tidyText } from './corefile';
import { CONFIG_FOLDER, zoneFileName } from './corefile/compose';
import { FILE_CAPABILITY_SINCE } from './corefile/versions';
import { type CoreDnsSettings, fileName } from './schema';

type DnsContext = Context<CoreDnsSettings>;

// Not config-volume: in a takeover, an apply would merge ours into the distribution's volume of that name.
export const CONFIG_VOLUME = 'corefile';
const LEAST_MEMORY_MIB = 170;
// CoreDNS waits this long for open queries once its lameduck period is over.
export const SHUTDOWN_SECONDS = 5;

/** Twice what upstream measured, because this is a hard limit and the measurements are old. */
function memoryMib({ clusterSize }: CoreDnsSettings, { watchesPods }: Corefile): number {
  const objects = (clusterSize?.pods ?? 0) + (clusterSize?.services ?? 0);
  return Math.max(LEAST_MEMORY_MIB, 2 * Math.ceil(watchesPods ? objects / 250 + 56 : objects / 1000 + 54));
}

export function priorityClassOf({ namespace, props }: DnsContext): string | undefined {
  // GKE has a quota for the system classes only in kube-system.
  return props.cluster.distribution === 'gke' && namespace !== 'kube-system' ? undefined : 'system-cluster-critical';
}

function configFiles(
  { props, diagnostics }: DnsContext,
  corefile: Corefile,
): { podAnnotations: Labels; sources: object[] } {
  const texts: Record<string, string> = { Corefile: corefile.text };
  const followed: object[] = [];
  for (const [name, content] of Object.entries(props.files ?? {})) {
    if (typeof content === 'string') texts[name] = content;
    else followed.push({ configMap: { name: content.configMap, items: [{ key: name, path: name }] } });
  }
  for (const [zone, text] of Object.entries(props.zones ?? {})) {
    const name = zoneFileName(zone);
    const path = ['zones', zone];
    if (!fileName.safeParse(name).success)
      diagnostics.error(
        path,
        'cannot name its file, which takes 60 characters and ends in a letter or digit. Use files and serverBlocks.',
      );
    if (props.files?.[name] !== undefined)
      diagnostics.error(path, `is kept in ${name}, which files has too. Rename that one.`);
    if (!/\sSOA\s/i.test(text)) diagnostics.error(path, 'has no SOA record, so CoreDNS would not serve it. Add one.');
    texts[name] = tidyText(text);
  }
  const { podAnnotations, source } = revisionFiles(texts);
  return { podAnnotations, sources: [source, ...followed] };
}

/** How long to sleep before CoreDNS is signalled, where a hand-written lameduck is shorter than the drain. */
function preStopSeconds({ props, diagnostics }: DnsContext, { lameduckSeconds }: Corefile): number {
  if (supports(props.cluster.kubernetesVersion, 'sleepAction'))
    return Math.max(0, props.drainSeconds - lameduckSeconds);
  if (lameduckSeconds === 0) {
    diagnostics.warn(
      [props.corefile === undefined ? 'plugins' : 'corefile'],
      `health has no lameduck, so a stopping pod drops queries; before Kubernetes ${FEATURE_VERSIONS.sleepAction} nothing else can ` +
        `delay it. Add "lameduck ${props.drainSeconds}s" to its block.`,
    );
  }
  return 0;
}

export function buildDnsPod(
  context: DnsContext,
  { image, version }: ImageChoice,
  corefile: Corefile,
  serviceAccountName: string,
): { pod: PodSpec; podAnnotations: Labels } {
  const { props } = context;
  const { podAnnotations, sources } = configFiles(context, corefile);
  const sleepSeconds = preStopSeconds(context, corefile);
  const sidePorts = {
    [METRICS_PORT]: corefile.metricsPort,
    'liveness-probe': corefile.healthPort,
    'readiness-probe': corefile.readyPort,
  };
  // Only upstream's own newer images are known to let a user other than root bind a low port.
  const bindsLowPorts = props.image === undefined && isAtLeast(version, FILE_CAPABILITY_SINCE);
  const lowestPort = Math.min(...corefile.servingPorts.map(({ port }) => port));
  const lowPortSysctl = { name: 'net.ipv4.ip_unprivileged_port_start', value: String(lowestPort) };

  const pod = buildPod(context, {
    serviceAccountName,
    sizing: {
      defaults: { cpu: '150m', memory: `${memoryMib(props, corefile)}Mi` },
      given: props.resources,
      path: ['resources'],
    },
    extras: props,
    container: {
      name: props.containerName,
      image,
      args: ['-conf', `${CONFIG_FOLDER}/Corefile`],
      ports: [
        ...corefile.servingPorts.map(({ name, port, protocol }) => ({ name, containerPort: port, protocol })),
        ...Object.entries(sidePorts).flatMap(([name, containerPort]) =>
          containerPort ? [{ name, containerPort, protocol: 'TCP' }] : [],
        ),
      ],
      ...httpProbes({ path: '/health', port: corefile.healthPort }, { path: '/ready', port: corefile.readyPort }),
      lifecycle: sleepSeconds > 0 ? { preStop: { sleep: { seconds: sleepSeconds } } } : undefined,
      volumeMounts: [{ name: CONFIG_VOLUME, mountPath: CONFIG_FOLDER, readOnly: true }],
      // The program's file capability keeps it from starting at all without this one.
      securityContext: { capabilities: { add: ['NET_BIND_SERVICE'] } },
    },
    spec: {
      // The node's resolvers, not the cluster's DNS, which is this pod.
      dnsPolicy: 'Default',
      priorityClassName: priorityClassOf(context),
      terminationGracePeriodSeconds: gracePeriodSeconds(sleepSeconds + corefile.lameduckSeconds, SHUTDOWN_SECONDS),
      securityContext: bindsLowPorts ? undefined : { sysctls: [lowPortSysctl] },
      volumes: [{ name: CONFIG_VOLUME, projected: { sources } }],
    },
  });
  return { pod, podAnnotations };
}
