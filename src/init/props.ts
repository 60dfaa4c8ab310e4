import { SHUTDOWN_SECONDS } from '../addons/coredns/pod';
import { unlessEmpty } from '../kube/json';
import { refuse } from '../kube/problems';
import { UNREACHABLE_KEY } from '../kube/well-known';
import { gracePeriodSeconds } from '../workload/pod';
import { add, CONTAINER, type Draft, type Props, replace } from './draft';
import { fileProps } from './files';
import { imageProps } from './image';
import { isOurs, type LiveDns, readFlag } from './live-dns';
import { sharedBy, worthKeeping } from './metadata';
import { placementProps } from './placement';
import { resourcesOf } from './resources';
import { scalingProps } from './scaling';
import { type Live, titleOf } from './snapshot';

function serviceProps({ metadata, spec }: Live<'Service'>): Props {
  const { trafficDistribution } = spec;
  return {
    clusterIP: spec.clusterIP || undefined,
    service: {
      name: metadata.name,
      type: spec.type,
      secondaryClusterIP: spec.clusterIPs?.[1],
      nodePort: spec.ports?.find(({ port }) => port === 53)?.nodePort,
      externalIPs: spec.externalIPs,
      externalTrafficPolicy: spec.externalTrafficPolicy === 'Local' ? 'Local' : undefined,
      loadBalancerClass: spec.loadBalancerClass,
      loadBalancerSourceRanges: spec.loadBalancerSourceRanges,
      trafficDistribution: trafficDistribution === 'PreferClose' ? 'PreferSameZone' : trafficDistribution,
      labels: worthKeeping(metadata.labels, 'Service'),
      annotations: worthKeeping(metadata.annotations, 'Service'),
    },
  };
}

/** For a cluster without CoreDNS: ours is new, and keeps only the Service if there is one. */
export function freshProps({ snapshot, notCarried, warnings }: Draft): Props {
  const service = snapshot.named('Service', 'kube-dns');
  if (snapshot.named('Deployment', 'kube-dns')) {
    notCarried.push(
      'Deployment kube-dns, which is not CoreDNS. Move the stubDomains and upstreamNameservers of its ConfigMap to ' +
        'coreDns.stubDomains and coreDns.upstreams, and scale it to 0 once ours serves.',
    );
  } else {
    warnings.push(
      'The snapshot holds no CoreDNS, so this config installs a new one. If one runs, take the snapshot as init --help says.',
    );
  }
  return service ? serviceProps(service) : {};
}

function reportSurroundings(dns: LiveDns, { snapshot, cluster, notCarried, warnings }: Draft): void {
  const { object, namespace, service, binding } = dns;
  const { name, annotations, ownerReferences } = object.metadata;
  if (!service)
    notCarried.push('The Service, with its name and address: none in the snapshot sends port 53 to these pods.');
  if (!binding || !snapshot.named('ClusterRole', binding.roleRef.name)) {
    notCarried.push(
      `Any further permissions: the snapshot holds no ClusterRole for DNS that is bound to ${dns.serviceAccountName}.`,
    );
  }
  for (const other of dns.others) notCarried.push(`${titleOf(other)}, a second CoreDNS. It is left as it is.`);
  for (const budget of dns.budgets.slice(1)) {
    notCarried.push(`${titleOf(budget)}. Pods under two budgets cannot be evicted, so delete it.`);
  }
  const metrics = snapshot.named('Service', `${name}-metrics`, namespace);
  if (metrics && isOurs(metrics))
    notCarried.push('The ServiceMonitor, which init does not read. Set serviceMonitor again.');

  const release = annotations?.['meta.helm.sh/release-name'];
  if (release && cluster.distribution !== 'rke2') {
    warnings.push(
      `The Helm release ${release} still lists these objects: upgrading it reverts them, and uninstalling it deletes them.`,
    );
  }
  if (Array.isArray(ownerReferences) && ownerReferences.length > 0) {
    warnings.push(`${titleOf(object)} has an owner, whose controller may revert it. Stop that controller first.`);
  }
}

/** Defaults of ours that change how the pods are scheduled or evicted, where the live DNS has nothing. */
function reportAdditions({ object, pod, container, budgets }: LiveDns, { warnings }: Draft): void {
  const { requests, limits } = container.resources ?? {};
  const isDeployment = object.kind === 'Deployment';
  const additions = [
    isDeployment && budgets.length === 0 && 'a disruption budget',
    isDeployment &&
      !pod.tolerations?.some(({ key }) => key === UNREACHABLE_KEY) &&
      'quicker failover (failoverSeconds)',
    !pod.priorityClassName && 'a priority class',
    ...['cpu', 'memory'].map((name) => !requests?.[name] && !limits?.[name] && `a ${name} request`),
  ].filter(Boolean);
  if (additions.length > 0) warnings.push(`${titleOf(object)} gains ${additions.join(', ')}.`);
}

function carryByPatch({ flags, budgets: [budget], hpa, autoscaler, object }: LiveDns, { carries }: Draft): void {
  for (const flag of readFlag(flags, 'conf').rest) {
    carries.push({
      role: 'workload',
      what: `the argument ${flag}`,
      operations: [add([...CONTAINER, 'args', '-'], flag)],
    });
  }
  // Under another name, ours would be a second one: two budgets block every eviction, and two HPAs stop each other.
  for (const [role, live] of Object.entries({ disruptionBudget: budget, hpa: autoscaler ? undefined : hpa })) {
    if (!live || object.kind !== 'Deployment') continue;
    carries.push({
      role,
      what: `the name of ${titleOf(live)}`,
      operations: [replace(['metadata', 'name'], live.metadata.name)],
    });
  }
}

/** Our grace period is the drain and a fixed margin. */
function drainSecondsOf({ pod }: LiveDns): number {
  return Number(pod.terminationGracePeriodSeconds) - gracePeriodSeconds(0, SHUTDOWN_SECONDS);
}

/** Everything about the live DNS that a prop can say, whether or not it is our default. */
export function liveProps(dns: LiveDns, draft: Draft): Props {
  const { object, container, namespace, service, serviceAccountName } = dns;
  const { metadata, spec } = object;
  if (!spec.selector.matchLabels) {
    refuse(
      `${titleOf(object)} selects its pods only by expressions, which ours cannot. Write a config for a second CoreDNS instead.`,
    );
  }
  reportSurroundings(dns, draft);
  reportAdditions(dns, draft);
  carryByPatch(dns, draft);
  const account = draft.snapshot.named('ServiceAccount', serviceAccountName, namespace);
  const policy = draft.snapshot.named('NetworkPolicy', metadata.name, namespace);
  const isSharedAccount = serviceAccountName === 'default';
  return {
    name: metadata.name,
    namespace,
    selector: spec.selector.matchLabels,
    containerName: container.name,
    clusterRoleName: dns.binding?.metadata.name,
    serviceAccount: {
      name: serviceAccountName,
      create: !isSharedAccount,
      annotations: isSharedAccount ? undefined : worthKeeping(account?.metadata.annotations, 'ServiceAccount'),
    },
    ...imageProps(dns, draft),
    imagePullSecrets: unlessEmpty(spec.template.spec.imagePullSecrets?.map(({ name }) => name)),
    ...placementProps(dns, draft),
    ...scalingProps(dns, draft),
    resources: resourcesOf(dns),
    drainSeconds: isOurs(object) ? drainSecondsOf(dns) : undefined,
    networkPolicy: (policy && isOurs(policy)) || undefined,
    labels: sharedBy(worthKeeping(metadata.labels, object.kind), dns.podLabels, service?.metadata.labels),
    annotations: sharedBy(worthKeeping(metadata.annotations, object.kind), service?.metadata.annotations),
    podAnnotations: worthKeeping(dns.podAnnotations, 'Pod'),
    ...(service && serviceProps(service)),
    env: unlessEmpty(container.env),
    ...fileProps(dns, draft),
  };
}
