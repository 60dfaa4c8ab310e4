import { supports } from '../distributions/features';
import { unlessEmpty } from '../kube/json';
import type { Container, Labels, PodSpec } from '../kube/types';
import type { Context } from '../workload/context';
import { buildPod, gracePeriodSeconds, httpProbes, type PodRecipe, revisionFiles } from '../workload/pod';
import type { Port } from './ports';
import type { DefinedSettings, Parts } from './schema';

const FILES = { name: 'addon-files', mountPath: '/etc/addon', readOnly: true };
/** For open requests, after the program has been told to stop. */
const FINISH_SECONDS = 25;

function probesOf({ healthCheck }: Parts, ports: Port[]): Partial<Container> {
  const port = ports.find(({ name }) => name === healthCheck?.port)?.port;
  if (!healthCheck || !port) return {};
  const endpoint = { path: healthCheck.path ?? '/', port };
  const probes = httpProbes(endpoint, endpoint);
  if (healthCheck.path) return probes;
  const overTcp = (probe: unknown) => ({ ...(probe as object), httpGet: undefined, tcpSocket: { port } });
  return { livenessProbe: overTcp(probes.livenessProbe), readinessProbe: overTcp(probes.readinessProbe) };
}

/** Keeps the program serving while traffic moves away, without any help from it. */
function drainOf({ cluster, drainSeconds: seconds }: DefinedSettings): object {
  const hasSleep = supports(cluster.kubernetesVersion, 'sleepAction');
  return { preStop: hasSleep ? { sleep: { seconds } } : { exec: { command: ['sleep', String(seconds)] } } };
}

export function buildDefinedPod(
  context: Context<DefinedSettings>,
  parts: Parts,
  {
    image,
    ports,
    serves,
    ...recipe
  }: { image: string; ports: Port[]; serves: boolean } & Pick<PodRecipe, 'sizing' | 'serviceAccountName'>,
): { pod: PodSpec; podAnnotations?: Labels } {
  const { props } = context;
  const { command, args, env = [], securityContext, hostNetwork, hostPID } = parts;
  const files = parts.files && unlessEmpty(parts.files) && revisionFiles(parts.files);
  const pod = buildPod(context, {
    ...recipe,
    isGo: parts.runtime === 'go',
    container: {
      name: context.addon,
      image,
      command,
      args,
      ports: unlessEmpty(
        ports.map(({ name, port, protocol, hostPort }) => ({ name, containerPort: port, protocol, hostPort })),
      ),
      ...probesOf(parts, ports),
      lifecycle: serves ? drainOf(props) : undefined,
      securityContext,
      volumeMounts: [...(files ? [FILES] : []), ...(parts.volumeMounts ?? [])],
    },
    spec: {
      hostNetwork,
      hostPID,
      dnsPolicy: hostNetwork ? 'ClusterFirstWithHostNet' : undefined,
      terminationGracePeriodSeconds: gracePeriodSeconds(serves ? props.drainSeconds : 0, FINISH_SECONDS),
      volumes: [...(files ? [{ name: FILES.name, ...files.source }] : []), ...(parts.volumes ?? [])],
    },
    // The definition's variables go with the user's, so that its arguments can name them too.
    extras: { ...props, env: [...env, ...(props.env ?? [])] },
  });
  return { pod, podAnnotations: files?.podAnnotations };
}
