import type { Diagnostics } from '../../kube/problems';
import type { PodSpec } from '../../kube/types';
import { lowestBindablePort } from '../../workload/low-ports';
import type { TraefikContext } from './context';
import { allListeners, CLIENT_PORT, type Listeners, servingListeners } from './ports';

function checkNames(listeners: Listeners, diagnostics: Diagnostics): void {
  const { health, metrics, dashboard, http3 } = listeners;
  const owners = new Map([health, metrics, dashboard, http3].map((it) => [it?.portName, it?.portName]));
  for (const { entryPoint, portName, settingsPath } of servingListeners(listeners)) {
    const owner = owners.get(portName);
    if (owner) {
      diagnostics.error(
        'duplicate-port-name',
        settingsPath,
        `gets the same port name, ${portName}, as the entry point ${owner}, because a port name is in lower case and has ` +
          'at most 15 characters. Rename one.',
      );
    }
    owners.set(portName, entryPoint);
  }
}

function checkGivenPorts({ props, diagnostics }: TraefikContext, listeners: Listeners): void {
  const { expose } = props;
  const own = CLIENT_PORT[expose.type];
  for (const [key, prop] of [
    ['web', 'httpPort'],
    ['websecure', 'httpsPort'],
  ] as const) {
    if (expose[prop] && props[key]?.[own] !== undefined)
      diagnostics.error('conflicting-props', [key, own], `sets the same port as expose.${prop}. Keep one.`);
  }

  const hasNodePorts = expose.type === 'NodePort' || expose.type === 'LoadBalancer';
  for (const { protocol, servicePort, nodePort, middlewares, settingsPath } of servingListeners(listeners)) {
    const noEffect = (prop: string, reason: string): void =>
      diagnostics.error('no-effect', [...settingsPath, prop], `has no effect ${reason}`);
    if (nodePort && !hasNodePorts) noEffect('nodePort', `with ${expose.type}. Use NodePort or LoadBalancer.`);
    else if (nodePort && !servicePort) noEffect('nodePort', 'without a port in the Service. Set servicePort.');
    if (middlewares && protocol === 'UDP') noEffect('middlewares', 'on UDP, which carries no HTTP routes. Remove it.');
  }

  if (expose.type !== 'HostNetwork') return;
  const given = [props.web, props.websecure, ...Object.values(props.entryPoints ?? {})].filter((it) => !!it);
  servingListeners(listeners).forEach(({ containerPort, settingsPath }, index) => {
    if ((given[index]?.hostPort ?? containerPort) === containerPort) return;
    diagnostics.error(
      'conflicting-props',
      [...settingsPath, 'hostPort'],
      `must be ${containerPort}, because on the host network it is Traefik's own port. Remove it.`,
    );
  });
}

export function checkPorts(context: TraefikContext, listeners: Listeners): void {
  const { props, diagnostics } = context;
  checkNames(listeners, diagnostics);
  checkGivenPorts(context, listeners);

  const withoutHttp = 'has no effect with web: false, which serves no plain HTTP. Remove one.';
  if (!props.web && props.expose.httpPort) diagnostics.error('no-effect', ['expose', 'httpPort'], withoutHttp);
  if (!props.web && props.tls.redirect) diagnostics.error('no-effect', ['tls', 'redirect'], withoutHttp);
  if (props.metricsPort && !props.metrics)
    diagnostics.error('no-effect', ['metricsPort'], 'has no effect with metrics: false. Remove one.');
  if (!servingListeners(listeners).some(({ servicePort }) => servicePort)) {
    diagnostics.error(
      'service-without-ports',
      ['websecure', 'servicePort'],
      'leaves the Service with no port, which the API server refuses. Keep one.',
    );
  }
}

/** Traefik's program has no file capability, so only root can use NET_BIND_SERVICE. */
export function inspectLowPorts(pod: PodSpec, listeners: Listeners, diagnostics: Diagnostics): void {
  const [server] = pod.containers;
  if (!server || { ...pod.securityContext, ...server.securityContext }.runAsUser === 0) return;
  const lowest = lowestBindablePort(pod, { canUseCapability: false });
  const declared = (server.ports ?? []).map(({ name, containerPort }) => ({
    containerPort,
    path: allListeners(listeners).find(({ portName }) => portName === name)?.path ?? [],
  }));
  for (const { containerPort, path } of [...declared, ...(listeners.dashboard ? [listeners.dashboard] : [])]) {
    if (containerPort >= lowest) continue;
    const fix = pod.hostNetwork
      ? 'Use expose.type: HostPort, which needs no root, or set expose.runAsRoot: true.'
      : `Choose ${lowest} or higher.`;
    diagnostics.error(
      'privileged-port',
      path,
      `Traefik does not run as root, so it cannot bind port ${containerPort} and would crash. ${fix}`,
    );
  }
}
