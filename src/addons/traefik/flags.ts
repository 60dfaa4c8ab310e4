import { METRICS_PORT } from '../../workload/server';
import { FILES_FOLDER } from './files';
import { HEALTH, type Listener, type Listeners } from './ports';
import type { TraefikSettings } from './schema';

/** Flags by name, without the dashes. One whose value is undefined is left out. */
export type Flags = Record<string, string | number | boolean | (string | number)[] | undefined>;

export function under(prefix: string, flags: Flags): Flags {
  return Object.fromEntries(Object.entries(flags).map(([name, value]) => [name ? `${prefix}.${name}` : prefix, value]));
}

export const duration = (seconds: number | undefined): string | undefined =>
  seconds === undefined ? undefined : `${seconds}s`;

/** Traefik ignores letter case in the name of a flag. */
export const flagNameOf = (arg: string): string => arg.replace(/^--/, '').replace(/=.*/s, '').toLowerCase();

/** The value of each flag among these arguments, by its name in lower case. */
export function givenFlags(args: readonly string[] = []): Map<string, string> {
  return new Map(args.map((arg) => [flagNameOf(arg), /=(.*)/s.exec(arg)?.[1] ?? 'true']));
}

function entryPoint(
  { entryPoint: name, containerPort, protocol, middlewares }: Listener,
  flags: Flags,
  ip = '',
): Flags {
  return under(`entrypoints.${name}`, {
    address: `${ip.includes(':') ? `[${ip}]` : ip}:${containerPort}/${protocol.toLowerCase()}`,
    ...flags,
    'http.middlewares': middlewares?.map((it) => (it.includes('@') ? it : `${it}@file`)),
  });
}

function entryPointFlags(props: TraefikSettings, listeners: Listeners): Flags {
  const { timeouts, trustedProxies, expose } = props;
  const { web, websecure, extra, health, metrics, dashboard } = listeners;
  const publicHttpsPort = expose.publicHttpsPort ?? websecure.clientPort ?? 443;
  // Off the host network, the node maps hostIP to the pod's own address.
  const ip = expose.type === 'HostNetwork' ? expose.hostIP : undefined;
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

  const http3 = { http3: true, 'http3.advertisedport': publicHttpsPort };

  return Object.assign(
    {},
    // Without asdefault, a route that names no entry point would be served on all of them.
    web && entryPoint(web, { asdefault: true, ...serving, ...(props.tls.redirect && redirect) }, ip),
    entryPoint(websecure, { asdefault: true, 'http.tls': true, ...serving, ...(props.http3 && http3) }, ip),
    ...extra.map((listener) => entryPoint(listener, listener.protocol === 'TCP' ? serving : lifecycle, ip)),
    // It stays up while the pod drains, to answer the probes.
    entryPoint(health, { 'transport.lifecycle.requestacceptgracetimeout': duration(props.drainSeconds) }),
    metrics && entryPoint(metrics, {}),
    dashboard && entryPoint(dashboard, {}, '127.0.0.1'),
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
