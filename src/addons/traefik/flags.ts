import { METRICS_PORT } from '../../workload/server';
import { FILES_FOLDER } from './files';
import { HEALTH, type Listener, type Listeners } from './ports';
import type { TraefikSettings } from './schema';

/** Flags by name, without the dashes. One whose value is undefined is left out. */
export type Flags = Record<string, string | number | boolean | (string | number)[] | undefined>;

export function under(prefix: string, flags: Flags): Flags {
  return Object.fromEntries(Object.entries(flags).map(([name, value]) => [name ? `${prefix}.${name}` : prefix, value]));
}

const duration = (seconds: number | undefined): string | undefined =>
  seconds === undefined ? undefined : `${seconds}s`;

function entryPoint({ name, containerPort, protocol }: Listener, flags: Flags = {}): Flags {
  return under(`entrypoints.${name}`, { address: `:${containerPort}/${protocol.toLowerCase()}`, ...flags });
}

function entryPointFlags(props: TraefikSettings, listeners: Listeners): Flags {
  const { timeouts, trustedProxies, expose } = props;
  const publicHttpsPort = expose.publicHttpsPort ?? expose.httpsPort ?? 443;
  const lifecycle = under('transport.lifecycle', {
    requestacceptgracetimeout: duration(props.drainSeconds),
    gracetimeout: duration(timeouts.shutdownSeconds),
  });
  const serving: Flags = {
    ...lifecycle,
    ...under('transport.respondingtimeouts', {
      readtimeout: duration(timeouts.readSeconds),
      writetimeout: duration(timeouts.writeSeconds),
      idletimeout: duration(timeouts.idleSeconds),
    }),
    'forwardedheaders.trustedips': trustedProxies,
    'proxyprotocol.trustedips': props.proxyProtocol ? trustedProxies : undefined,
  };
  // A port, because an entry point's name would send clients to the port inside the pod.
  const redirect = { 'http.redirections.entrypoint.to': `:${publicHttpsPort}` };

  return Object.assign(
    // Without asdefault, a route that names no entry point would be served on all of them.
    entryPoint(listeners.web, { asdefault: true, ...serving, ...(props.tls.redirect && redirect) }),
    entryPoint(listeners.websecure, {
      asdefault: true,
      'http.tls': true,
      ...serving,
      ...(props.http3 && { http3: true, 'http3.advertisedport': publicHttpsPort }),
    }),
    ...listeners.extra.map((listener) => entryPoint(listener, listener.protocol === 'TCP' ? serving : lifecycle)),
    // It stays up while the pod drains, to answer the probes.
    entryPoint(listeners.health, { 'transport.lifecycle.requestacceptgracetimeout': duration(props.drainSeconds) }),
    listeners.metrics && entryPoint(listeners.metrics),
  ) as Flags;
}

export function serverFlags(props: TraefikSettings, listeners: Listeners): Flags {
  const { accessLog } = props;
  return {
    'global.checknewversion': false,
    'global.sendanonymoususage': false,
    'log.level': props.logLevel,
    'log.nocolor': true,
    ...entryPointFlags(props, listeners),
    ...under('ping', { '': true, entrypoint: HEALTH }),
    ...(props.metrics && under('metrics.prometheus', { '': true, entrypoint: METRICS_PORT })),
    ...(accessLog &&
      under('accesslog', { '': true, format: accessLog.format, 'filters.statuscodes': accessLog.statusCodes })),
    'providers.file.directory': FILES_FOLDER,
    // Traefik's own order with the file first, so that the routes that close our ports win a tie.
    'providers.precedence': ['file', 'kubernetesgateway', 'kubernetescrd', 'kubernetes', 'kubernetesingressnginx'],
  };
}

export function toArgs(flags: Flags): string[] {
  return Object.entries(flags).flatMap(([name, value]) => (value === undefined ? [] : [`--${name}=${String(value)}`]));
}
