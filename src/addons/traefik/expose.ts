import { valueAt } from '../../kube/json';
import { podTemplateOf } from '../../kube/pod-spec';
import type { Diagnostics } from '../../kube/problems';
import type { KubeObject, Labels } from '../../kube/types';
import { isAtLeast } from '../../kube/version';
import { EXCLUDE_FROM_LOAD_BALANCERS_LABEL } from '../../kube/well-known';
import { distributionOf } from '../../placement/cluster';
import type { Context } from '../../workload/context';
import { buildService, type ServicePort } from '../../workload/service';
import { allListeners, FIRST_UNPRIVILEGED_PORT, type Listeners } from './ports';
import type { TraefikSettings } from './schema';

type Expose = TraefikSettings['expose'];

const NODE_PORTS = { from: 30000, to: 32767 };

const APPLIES_TO: Partial<Record<keyof Expose, Expose['type'][]>> = {
  externalTrafficPolicy: ['LoadBalancer', 'NodePort'],
  loadBalancerClass: ['LoadBalancer'],
  loadBalancerSourceRanges: ['LoadBalancer'],
  runAsRoot: ['HostNetwork'],
};

export function buildTraefikService(
  context: Context<TraefikSettings>,
  selector: Labels,
  listeners: Listeners,
): KubeObject {
  const { expose, service } = context.props;
  const { type, externalTrafficPolicy, loadBalancerClass, loadBalancerSourceRanges } = expose;
  const ports = allListeners(listeners).flatMap(({ name, protocol, servicePort: port, chosenPort }) =>
    port ? [{ name, port, protocol, targetPort: name, nodePort: type === 'NodePort' ? chosenPort : undefined }] : [],
  );
  return buildService(context, {
    name: context.name,
    selector,
    ports,
    given: service,
    spec: {
      type: type.startsWith('Host') ? 'ClusterIP' : type,
      externalTrafficPolicy,
      loadBalancerClass,
      loadBalancerSourceRanges,
    },
  });
}

export function checkExpose({ props, diagnostics }: Context<TraefikSettings>, listeners: Listeners): void {
  const { expose } = props;
  for (const [prop, types] of Object.entries(APPLIES_TO)) {
    if (expose[prop as keyof Expose] && !types.includes(expose.type)) {
      diagnostics.error(
        ['expose', prop],
        `has no effect with ${expose.type}. Remove it, or use ${types.join(' or ')}.`,
      );
    }
  }
  if (expose.type === 'NodePort' && expose.httpsPort === undefined) {
    const needer = props.http3 ? 'http3' : props.tls.redirect && !expose.publicHttpsPort && 'tls.redirect';
    if (needer)
      diagnostics.error(
        ['expose', 'httpsPort'],
        `is needed, because ${needer} must know the node port. Choose one, such as 30443.`,
      );
  }
  const needsRoot = allListeners(listeners).some(({ containerPort }) => containerPort < FIRST_UNPRIVILEGED_PORT);
  if (expose.type === 'HostNetwork' && expose.runAsRoot && !needsRoot) {
    diagnostics.warn(
      ['expose', 'runAsRoot'],
      `is not needed, because no port is below ${FIRST_UNPRIVILEGED_PORT}. Remove it.`,
    );
  }
  if (expose.address === undefined && expose.type !== 'LoadBalancer' && expose.type !== 'ClusterIP') {
    const { ingressNginx, gatewayApi } = props.providers;
    const readsNodes = expose.type === 'NodePort' && !ingressNginx && !gatewayApi;
    const when = readsNodes ? ' unless the nodes have an ExternalIP' : '';
    diagnostics.warn(
      ['expose', 'address'],
      `is not set, so Ingresses get no address in their status${when}. Traffic flows, but external-dns and Pulumi wait for one. ` +
        'Set it to the name or IP address that clients use.',
    );
  }
}

export function inspectService(
  service: KubeObject,
  props: TraefikSettings,
  listeners: Listeners,
  diagnostics: Diagnostics,
): void {
  const listed = valueAt(service, ['spec', 'ports']);
  const ports = Array.isArray(listed) ? (listed as (ServicePort | null)[]).filter((port) => port !== null) : [];
  for (const port of ports) {
    const path = allListeners(listeners).find(({ name }) => name === port.name)?.path ?? [];
    const twin = ports.find(
      (it) =>
        it.protocol === port.protocol && (it.port === port.port || (it.nodePort && it.nodePort === port.nodePort)),
    );
    if (twin && twin !== port)
      diagnostics.error(
        path,
        `${port.name} and ${twin.name} have the same port in the Service. Choose another for one.`,
      );
    if (port.nodePort && (port.nodePort < NODE_PORTS.from || port.nodePort > NODE_PORTS.to)) {
      diagnostics.warn(
        path,
        `${port.nodePort} is outside the usual node port range, ${NODE_PORTS.from} to ${NODE_PORTS.to}, and is refused unless the ` +
          'API server has a wider one. For ports such as 80, use HostPort.',
      );
    }
  }

  if (valueAt(service, ['spec', 'type']) !== 'LoadBalancer') return;
  const { cluster, placement } = props;
  if (new Set(ports.map(({ protocol }) => protocol)).size > 1 && !isAtLeast(cluster.kubernetesVersion, '1.24')) {
    diagnostics.error(
      ['expose', 'type'],
      'a LoadBalancer with both TCP and UDP needs Kubernetes 1.24. Use HostPort, or only TCP.',
    );
  }
  const isSkipped = !cluster.distribution || distributionOf(cluster).excludedFromLoadBalancers;
  const staysThere = placement.controlPlane === 'require' || placement.controlPlane === 'prefer';
  if (isSkipped && staysThere && valueAt(service, ['spec', 'externalTrafficPolicy']) === 'Local') {
    diagnostics.warn(
      ['expose', 'externalTrafficPolicy'],
      `load balancers skip control plane nodes, which carry ${EXCLUDE_FROM_LOAD_BALANCERS_LABEL}, so with Local the pods ` +
        'would be healthy and get no traffic. Use Cluster or HostPort, or remove that label from the nodes.',
    );
  }
}

/** Traefik's program has no file capability, so only root can use NET_BIND_SERVICE. */
export function inspectLowPorts(workload: KubeObject, listeners: Listeners, diagnostics: Diagnostics): void {
  const pod = podTemplateOf(workload)?.spec;
  const server = pod?.containers[0];
  if (!pod || !server || { ...pod.securityContext, ...server.securityContext }.runAsUser === 0) return;
  const sysctl = pod.securityContext?.sysctls?.find(({ name }) => name === 'net.ipv4.ip_unprivileged_port_start');
  // The kubelet refuses network sysctls on the host network.
  const lowest = sysctl && !pod.hostNetwork ? Number(sysctl.value) : FIRST_UNPRIVILEGED_PORT;
  for (const { name, containerPort } of server.ports?.filter((port) => port.containerPort < lowest) ?? []) {
    const fix = pod.hostNetwork
      ? 'Use expose.type: HostPort, which needs no root, or set expose.runAsRoot: true.'
      : `Choose ${lowest} or higher.`;
    const path = allListeners(listeners).find((listener) => listener.name === name)?.path ?? [];
    diagnostics.error(
      path,
      `Traefik does not run as root, so it cannot bind port ${containerPort} and would crash. ${fix}`,
    );
  }
}
