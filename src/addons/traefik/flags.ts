import type { Context } from '../../workload/context';
import { METRICS_PORT } from '../../workload/server';
import { HEALTH, type Listener, type Listeners, WEB, WEBSECURE } from './ports';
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
    // The redirect outranks any route that names these two, and only ping and metrics outrank the redirect.
    entryPoint(listeners.health, {
      ...redirect,
      'transport.lifecycle.requestacceptgracetimeout': duration(props.drainSeconds),
    }),
    listeners.metrics && entryPoint(listeners.metrics, redirect),
  ) as Flags;
}

export function serverFlags(props: TraefikSettings, listeners: Listeners): Flags {
  const { accessLog } = props;
  return {
    'global.checknewversion': false,
    'global.sendanonymoususage': false,
    'log.level': props.logLevel,
    ...entryPointFlags(props, listeners),
    ...under('ping', { '': true, entrypoint: HEALTH }),
    ...(props.metrics && under('metrics.prometheus', { '': true, entrypoint: METRICS_PORT })),
    ...(accessLog &&
      under('accesslog', { '': true, format: accessLog.format, 'filters.statuscodes': accessLog.statusCodes })),
  };
}

/** Flags that do not work on their own, because ports or permissions have to follow. */
const NEEDS_A_PROP: [flag: RegExp, prop: string][] = [
  [/^entrypoints\.[^.]+\.address$/, 'entryPoints, or expose'],
  [new RegExp(`^entrypoints\\.(?:${WEB}|${WEBSECURE})\\.http3$`), 'http3'],
  [/^providers\.kubernetes[a-z]+$/, 'providers'],
  [/^providers\.kubernetes[a-z]+\.namespaces$/, 'watchNamespaces'],
];

function checkExtraArg(arg: string, ours: Flags): string | undefined {
  const name = arg.slice(2).replace(/=.*/s, '').toLowerCase();
  const prop = NEEDS_A_PROP.find(([flag]) => flag.test(name))?.[1];
  if (name === 'configfile')
    return '--configfile makes Traefik ignore every other flag, ours too. Give its settings as flags.';
  if (prop) return `--${name} also needs ports or permissions to match. Use ${prop} instead.`;
  return ours[name] === undefined
    ? undefined
    : `--${name} is already set by kube-addons. Use the prop for it, or patch.`;
}

/** The command line: our flags, then the user's. */
export function toArgs({ props, diagnostics }: Context<TraefikSettings>, flags: Flags): string[] {
  props.extraArgs?.forEach((arg, index) => {
    const objection = checkExtraArg(arg, flags);
    if (objection) diagnostics.error(['extraArgs', index], objection);
    if (/^--api\.insecure(?:=true)?$/i.test(arg)) {
      diagnostics.warn(
        ['extraArgs', index],
        'serves the API and dashboard to anyone who reaches the health port. Remove it.',
      );
    }
  });
  const ours = Object.entries(flags).flatMap(([name, value]) =>
    value === undefined ? [] : [`--${name}=${String(value)}`],
  );
  return [...ours, ...(props.extraArgs ?? [])];
}
