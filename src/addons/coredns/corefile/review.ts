import type { Path } from '../../../kube/json';
import type { Diagnostics } from '../../../kube/problems';
import { isAtLeast } from '../../../kube/version';
import { isIp } from '../../../schema/addresses';
import { canonicalZone, DNS_PORT, USUAL_PORTS } from './compose';
import type { Directive } from './syntax';
import { isOwnHost, parseUpstream } from './upstream';
import { releasesNeeded, SEVERAL_FORWARDS_SINCE } from './versions';

/** What the pod and its roles have to provide for a Corefile. */
export interface CorefileNeeds {
  healthPort: number;
  readyPort: number;
  metricsPort?: number;
  lameduckSeconds: number;
  watchesPods: boolean;
  watchesServiceImports: boolean;
}

export interface ReviewSetting {
  version: string;
  serviceAddresses: string[];
  /** The prop to blame for what has no prop of its own. */
  path: Path;
  diagnostics: Diagnostics;
}

type Complain = (directive: Directive | undefined, message: string, severity?: 'error' | 'warn') => void;

const ONCE_PER_BLOCK = ['errors', 'ready', 'prometheus', 'kubernetes', 'cache', 'hosts', 'loop', 'reload'];
const SECONDS_IN = { ns: 1e-9, us: 1e-6, ms: 1e-3, s: 1, m: 60, h: 3600 };

const named = (lines: readonly Directive[] | undefined, name: string): Directive[] =>
  lines?.filter(({ words }) => words[0] === name) ?? [];

function seconds(goDuration = ''): number {
  const parts = [...goDuration.matchAll(/(\d{1,6}(?:\.\d{1,9})?)(ns|us|ms|s|m|h)/g)];
  return Math.ceil(
    parts.reduce((sum, [, amount, unit]) => sum + Number(amount) * SECONDS_IN[unit as keyof typeof SECONDS_IN], 0),
  );
}

function listenersOf({ words }: Directive): { zone: string; port: number; isPlain: boolean }[] {
  return words
    .flatMap((word) => word.split(','))
    .filter(Boolean)
    .map((key) => {
      const [, scheme = 'dns', zone = '', port = DNS_PORT] = /^(?:(\w+):\/\/)?(.*?)(?::(\d+))?$/s.exec(key) ?? [];
      return { zone: canonicalZone(zone), port: Number(port), isPlain: scheme === 'dns' };
    });
}

function checkServers(servers: Directive[], complain: Complain): void {
  const seen = new Set<string>();
  // Blocks with a view or their own address may share a zone.
  for (const server of servers.filter(
    ({ block }) => !block?.some(({ words }) => ['view', 'bind'].includes(words[0] ?? '')),
  )) {
    for (const { zone, port } of listenersOf(server).filter(({ isPlain }) => isPlain)) {
      if (seen.has(`${zone}:${port}`))
        complain(server, `${zone} already has a server block, and CoreDNS would exit. Keep one.`);
      seen.add(`${zone}:${port}`);
    }
  }
  for (const { block } of servers) {
    for (const name of ONCE_PER_BLOCK) {
      const repeat = named(block, name)[1];
      if (repeat) complain(repeat, `${name} can appear only once in a server block. Merge the two.`);
    }
  }
}

function checkVersions(servers: Directive[], version: string, complain: Complain): void {
  const check = (directive: Directive, what: string, releases: string[]): void => {
    const needed = releases.findLast((release) => !isAtLeast(version, release));
    if (needed)
      complain(directive, `${what} needs CoreDNS ${needed}, and the image is ${version}. Upgrade it, or remove this.`);
  };
  for (const { block = [] } of servers) {
    const second = named(block, 'forward')[1];
    if (second)
      check(block.find(({ words }) => words[0] === 'forward') ?? second, 'a second forward in one block', [
        SEVERAL_FORWARDS_SINCE,
      ]);
    for (const plugin of block) {
      check(plugin, `this use of ${plugin.words[0]}`, releasesNeeded(plugin.words));
      for (const option of plugin.block ?? []) {
        check(
          option,
          `this use of ${option.words[0]} in ${plugin.words[0]}`,
          releasesNeeded(plugin.words, option.words),
        );
      }
    }
  }
}

function checkForward(forward: Directive, serviceAddresses: string[], complain: Complain): void {
  const upstreams = forward.words.slice(2).flatMap((word) => parseUpstream(word) ?? []);
  // Hand-written forwards to another port of the pod reach a sidecar or a second server block, which is no loop.
  const isTyped = ['upstreams', 'stubDomains'].includes(String(forward.path?.[0]));
  for (const { address, port } of upstreams) {
    if (isOwnHost(address) && (isTyped || port === DNS_PORT)) {
      complain(
        forward,
        `${address} is the CoreDNS pod itself, not the node, so queries would loop. Name the real servers.`,
      );
    } else if (serviceAddresses.includes(address)) {
      complain(forward, `${address} is this DNS Service itself, so queries would loop. Name the real servers.`);
    }
  }
  const hasTlsOptions = ['tls', 'tls_servername'].some((name) => named(forward.block, name).length > 0);
  if (isTyped && hasTlsOptions && !upstreams.some(({ isTls }) => isTls)) {
    complain(forward, 'has TLS settings, but queries would go unencrypted. Write tls:// before each server.');
  }
}

/** The port on which a plugin can be reached from outside the pod, if there is one. */
function reachablePort({ words: [name, address] }: Directive, plugin: keyof typeof USUAL_PORTS): number | undefined {
  if (address === undefined) return name === 'prometheus' ? undefined : USUAL_PORTS[plugin];
  const [, host = '', port] = /^\[?(.*?)\]?:(\d{1,5})$/s.exec(address) ?? [];
  const isLocal = host === 'localhost' || (isIp(host) && isOwnHost(host) && !['0.0.0.0', '::'].includes(host));
  if (isLocal) return undefined;
  return Number(port) > 0 && Number(port) < 65536 ? Number(port) : USUAL_PORTS[plugin];
}

/** Finds what would stop CoreDNS from starting, becoming ready or answering, and what it needs from its pod. */
export function reviewCorefile(blocks: Directive[], setting: ReviewSetting): CorefileNeeds {
  const complain: Complain = (directive, message, severity = 'error') =>
    setting.diagnostics[severity](
      directive?.path ?? setting.path,
      directive?.line ? `line ${directive.line}: ${message}` : message,
    );
  const servers = blocks.filter(({ words }) => words[0] !== 'import');
  const plugins = servers.flatMap(({ block }) => block ?? []);
  const importsFiles = named([...blocks, ...plugins], 'import').length > 0;
  const missing = (message: string): void =>
    complain(
      undefined,
      importsFiles ? `${message} Ignore this if an imported file has it.` : message,
      importsFiles ? 'warn' : 'error',
    );

  checkServers(servers, complain);
  checkVersions(servers, setting.version, complain);
  for (const forward of named(plugins, 'forward')) checkForward(forward, setting.serviceAddresses, complain);
  if (!servers.flatMap(listenersOf).some(({ port, isPlain }) => isPlain && port === DNS_PORT)) {
    missing(`has no server block on port ${DNS_PORT}, where the Service sends queries. Add one, such as .:53 { ... }.`);
  }

  const portOf = (plugin: keyof typeof USUAL_PORTS): number | undefined =>
    named(plugins, plugin)
      .map((it) => reachablePort(it, plugin))
      .find(Boolean);
  for (const [plugin, probe] of [
    ['health', 'liveness'],
    ['ready', 'readiness'],
  ] as const) {
    if (portOf(plugin)) continue;
    missing(
      `has no ${plugin} plugin that the ${probe} probe can reach. Add "${plugin} :${USUAL_PORTS[plugin]}" to a server block.`,
    );
  }

  const kubernetesOptions = named(plugins, 'kubernetes').flatMap(({ block }) => block ?? []);
  return {
    healthPort: portOf('health') ?? USUAL_PORTS.health,
    readyPort: portOf('ready') ?? USUAL_PORTS.ready,
    metricsPort: portOf('prometheus'),
    lameduckSeconds: seconds(named(named(plugins, 'health')[0]?.block, 'lameduck')[0]?.words[1]),
    watchesPods: named(kubernetesOptions, 'pods').some(({ words }) => words[1] === 'verified'),
    watchesServiceImports: named(kubernetesOptions, 'multicluster').length > 0,
  };
}
