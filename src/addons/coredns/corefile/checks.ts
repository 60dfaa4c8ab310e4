import { posix } from 'node:path';
import { isAtLeast } from '../../../kube/version';
import { suggest } from '../../../schema/explain';
import { CONFIG_FOLDER } from './compose';
import { DNS_PORT, listenersOf, SCHEMES } from './listeners';
import { type Directive, named } from './syntax';
import { isOwnHost, parseUpstream } from './upstream';
import { NEWEST_COREDNS_READ, PLUGINS, releasesNeeded, SCHEME_RELEASES, SEVERAL_FORWARDS_SINCE } from './versions';

export type Complain = (directive: Directive | undefined, message: string, severity?: 'error' | 'warn') => void;

// prettier-ignore
const ONCE_PER_BLOCK = [
  'cache', 'dnssec', 'errors', 'grpc', 'hosts', 'kubernetes', 'loop', 'nsid', 'pprof', 'prometheus', 'ready', 'shed',
  'tsig', 'view',
];

export function checkServers(servers: Directive[], complain: Complain): void {
  const [zones, schemes] = [new Set<string>(), new Map<string, string>()];
  for (const server of servers) {
    const has = (name: string): boolean => named(server.block, name).length > 0;
    for (const { scheme, zone, port } of listenersOf(server)) {
      if (port < 1 || port > 65535) complain(server, `${port} is not a port. Use 1 to 65535.`);
      if (scheme === 'tls' && !has('tls'))
        complain(server, 'serves DNS over TLS, but has no certificate. Add the tls plugin to this block.');
      // Blocks with a view or their own address may share a zone.
      if (has('view') || has('bind')) continue;
      const key = `${scheme}://${zone}:${port}`;
      if (zones.has(key)) complain(server, `${zone} already has a server block, and CoreDNS would exit. Keep one.`);
      zones.add(key);
      for (const socket of SCHEMES[scheme].protocols.map((protocol) => `${port}/${protocol}`)) {
        const other = schemes.get(socket) ?? scheme;
        if (other !== scheme) complain(server, `${scheme} and ${other} both use port ${socket}. Choose another.`);
        schemes.set(socket, other);
      }
    }
    for (const name of ONCE_PER_BLOCK) {
      const repeat = named(server.block, name)[1];
      if (repeat) complain(repeat, `${name} can appear only once in a server block. Merge the two.`);
    }
  }
}

export function checkVersions(servers: Directive[], version: string, complain: Complain): void {
  // The usual case, and it spares compiling every pattern.
  if (isAtLeast(version, NEWEST_COREDNS_READ)) return;
  const check = (directive: Directive, what: string, releases: string[]): void => {
    const needed = releases.reduce((newest, it) => (isAtLeast(newest, it) ? newest : it), version);
    if (needed !== version)
      complain(directive, `${what} needs CoreDNS ${needed}, and the image is ${version}. Upgrade it, or remove this.`);
  };
  for (const server of servers) {
    for (const { scheme } of listenersOf(server)) check(server, `serving ${scheme}`, SCHEME_RELEASES[scheme] ?? []);
    // Of typed forwards, the last is ours.
    const [first, second] = named(server.block, 'forward');
    if (first && second) check(second.line ? second : first, 'a second forward in one block', [SEVERAL_FORWARDS_SINCE]);
    for (const plugin of server.block ?? []) {
      const [name] = plugin.words;
      check(plugin, `this use of ${name}`, releasesNeeded(plugin.words));
      for (const option of plugin.block ?? []) {
        check(option, `this use of ${option.words[0]} in ${name}`, releasesNeeded(plugin.words, option.words));
      }
    }
  }
}

export function checkPluginNames(plugins: Directive[], version: string, isOwnImage: boolean, complain: Complain): void {
  const mayHaveMore = isOwnImage || !isAtLeast(NEWEST_COREDNS_READ, version);
  for (const plugin of plugins) {
    const [name = ''] = plugin.words;
    if (name === 'import' || PLUGINS.includes(name) || /\{[$%]/.test(name)) continue;
    const hint = suggest(name, PLUGINS);
    complain(
      plugin,
      `${name} is not a plugin of CoreDNS ${NEWEST_COREDNS_READ}, and an image without it does not start. ` +
        (hint.startsWith('Did') ? hint : 'Remove it, or give an image that has it.'),
      mayHaveMore ? 'warn' : 'error',
    );
  }
}

export function checkForward(forward: Directive, serviceAddresses: string[], complain: Complain): void {
  const upstreams = forward.words.slice(2).flatMap((word) => parseUpstream(word) ?? []);
  // Hand-written forwards to another port of the pod reach a sidecar or a second server block, which is no loop.
  const isTyped = ['upstreams', 'stubDomains'].includes(String(forward.path?.[0]));
  for (const { address } of upstreams.filter(({ port }) => isTyped || port === DNS_PORT)) {
    const self = isOwnHost(address)
      ? 'the CoreDNS pod itself, not the node'
      : serviceAddresses.includes(address) && 'this DNS Service itself';
    if (self) complain(forward, `${address} is ${self}, so queries would loop. Name the real servers.`);
  }
  const hasTlsOptions = ['tls', 'tls_servername'].some((name) => named(forward.block, name).length > 0);
  if (isTyped && hasTlsOptions && upstreams.filter(({ isTls }) => isTls).length < forward.words.length - 2) {
    complain(forward, 'has TLS settings, but queries would go unencrypted. Write tls:// before each server.');
  }
}

/** Warns of a file beside the Corefile that nothing puts there. A patch might, so this is no error. */
export function checkFiles(lines: Directive[], provided: string[], complain: Complain): void {
  const isProvided = (path: string): boolean =>
    provided.some((it) => `${path}/`.startsWith(`${it}/`) || it.startsWith(`${path}/`));
  for (const line of lines) {
    const [name, ...args] = line.words;
    for (const word of args.filter((it) => !/[*?{]/.test(it) && (name === 'import' || it.startsWith('/')))) {
      const path = posix.resolve(CONFIG_FOLDER, word);
      if (!path.startsWith(`${CONFIG_FOLDER}/`) || isProvided(path)) continue;
      complain(line, `${name} reads ${path}, which the pod does not have. Add it to files.`, 'warn');
    }
  }
}
