import type { Path } from '../../kube/json';
import type { ContainerPort } from '../../kube/types';
import { METRICS_PORT } from '../../workload/server';
import type { TraefikSettings } from './schema';

export const WEB = 'web';
export const WEBSECURE = 'websecure';
/** Traefik keeps routes that name no entry point off the one with this name. */
export const HEALTH = 'traefik';
export const FIRST_UNPRIVILEGED_PORT = 1024;
const IN_POD = { web: 8000, websecure: 8443, health: 8080, metrics: 9100 };
/** Added to a port that Traefik cannot have. */
const SHIFT = 10_000;

/** One port on which Traefik listens. */
export interface Listener {
  name: string;
  protocol: 'TCP' | 'UDP';
  containerPort: number;
  /** The port of the Service. Absent for health and metrics, which are never exposed. */
  servicePort?: number;
  /** The port that the user chose for clients, if any. */
  chosenPort?: number;
  /** The prop that sets it. */
  path: Path;
}

export interface Listeners {
  web: Listener;
  websecure: Listener;
  http3?: Listener;
  extra: Listener[];
  health: Listener;
  metrics?: Listener;
}

export function listenersOf({ expose, entryPoints = {}, ...props }: TraefikSettings): Listeners {
  const onHost = expose.type === 'HostNetwork';
  const standard = (name: string, prop: 'httpPort' | 'httpsPort', usual: number, inPod: number): Listener => {
    const port = expose[prop] ?? usual;
    const servicePort = expose.type === 'LoadBalancer' || expose.type === 'ClusterIP' ? port : usual;
    const chosenPort = expose.type === 'NodePort' ? expose[prop] : port;
    return {
      name,
      protocol: 'TCP',
      containerPort: onHost ? port : inPod,
      servicePort,
      chosenPort,
      path: ['expose', prop],
    };
  };
  const internal = (name: string, prop: 'healthPort' | 'metricsPort', usual: number): Listener => ({
    name,
    protocol: 'TCP',
    containerPort: props[prop] ?? (onHost ? usual + SHIFT : usual),
    path: [prop],
  });

  // Inside its pod Traefik, which is not root, can listen higher up than the port that clients use.
  const isFreeInPod = (port: number): boolean =>
    port >= FIRST_UNPRIVILEGED_PORT && !Object.values(IN_POD).includes(port);

  const websecure = standard(WEBSECURE, 'httpsPort', 443, IN_POD.websecure);
  return {
    web: standard(WEB, 'httpPort', 80, IN_POD.web),
    websecure,
    http3: props.http3 ? { ...websecure, name: 'http3', protocol: 'UDP' } : undefined,
    extra: Object.entries(entryPoints).map(([name, { port, protocol }]) => ({
      name,
      protocol,
      containerPort: onHost || isFreeInPod(port) ? port : port + SHIFT,
      servicePort: port,
      chosenPort: port,
      path: ['entryPoints', name, 'port'],
    })),
    health: internal(HEALTH, 'healthPort', IN_POD.health),
    metrics: props.metrics ? internal(METRICS_PORT, 'metricsPort', IN_POD.metrics) : undefined,
  };
}

export function allListeners({ web, websecure, http3, extra, health, metrics }: Listeners): Listener[] {
  return [web, websecure, http3, ...extra, health, metrics].filter((listener) => listener !== undefined);
}

export function containerPorts(listeners: Listeners, { type }: TraefikSettings['expose']): ContainerPort[] {
  return allListeners(listeners).map(({ name, containerPort, protocol, chosenPort }) => ({
    name,
    containerPort,
    // On the host network the API server fills it in, and an apply that left it out could never change the port.
    hostPort: type === 'HostPort' ? chosenPort : type === 'HostNetwork' ? containerPort : undefined,
    protocol,
  }));
}
