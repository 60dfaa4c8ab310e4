import type { Path } from '../../../kube/json';
import type { Diagnostics } from '../../../kube/problems';
import { DNS_PORT, SCHEMES } from './listeners';
import { checkRouting, isWithin } from './routing';
import { type Cache, type CorefileProps, DEFAULT_CACHE, type Forward, type Plugin } from './schema';
import { canonicalZone, type Directive } from './syntax';

export const CONFIG_FOLDER = '/etc/coredns';
export const USUAL_PORTS = { health: 8080, ready: 8181, prometheus: 9153 };

const TTL_SECONDS = 30;
const NODE_RESOLVERS: Forward = { servers: ['/etc/resolv.conf'], maxConcurrent: 1000 };

/** The plugins that we write and the user may replace, each with the prop that would then do nothing. */
const REPLACEABLE: Record<string, (keyof CorefileProps)[]> = {
  errors: [],
  loop: [],
  loadbalance: [],
  cache: ['cache'],
  forward: ['upstreams'],
  health: [],
  hosts: ['hosts'],
  kubernetes: ['clusterDomain', 'podRecords'],
  log: ['log'],
  prometheus: ['metrics'],
  ready: [],
};

type Word = string | number;
type Maybe<T> = T | false | undefined;

const present = <T>(items: Maybe<T>[]): T[] => items.filter((item): item is T => item !== false && item !== undefined);
const line = (...words: Word[]): Directive => ({ words: words.map(String) });
const option = (name: string, value: Word | undefined, unit = '') =>
  value !== undefined && line(name, `${value}${unit}`);

function directive(path: Path | undefined, words: Word[], block: Maybe<Directive>[] = []): Directive {
  return { ...line(...words), block: present(block), path };
}

function fromPlugin({ name, args = [], block = [] }: Plugin, path: Path): Directive {
  return directive(
    path,
    [name, ...args],
    block.map((inner, index) => fromPlugin(inner, [...path, 'block', index])),
  );
}

function forward({ servers, ...settings }: Forward, path: Path): Directive {
  return directive(
    path,
    ['forward', '.', ...servers],
    [
      option('policy', settings.policy),
      settings.transport && line(settings.transport),
      settings.tlsCaFile !== undefined && directive([...path, 'tlsCaFile'], ['tls', settings.tlsCaFile]),
      option('tls_servername', settings.tlsServerName),
      option('max_concurrent', settings.maxConcurrent),
    ],
  );
}

function cache(wish: CorefileProps['cache'], clusterDomain?: string): Maybe<Directive> {
  if (wish === false) return false;
  const settings: Cache = typeof wish === 'object' ? wish : DEFAULT_CACHE;
  const skipped = settings.skipClusterDomain && clusterDomain ? ['success', 'denial'] : [];
  return directive(
    ['cache'],
    ['cache', settings.ttlSeconds],
    [
      option('prefetch', settings.prefetch),
      option('serve_stale', settings.serveStaleSeconds, 's'),
      settings.servfailSeconds !== undefined &&
        directive(['cache', 'servfailSeconds'], ['servfail', `${settings.servfailSeconds}s`]),
      ...skipped.map((kind) => directive(['cache', 'skipClusterDomain'], ['disable', kind, clusterDomain ?? ''])),
    ],
  );
}

function hosts(entries: [string, string | string[]][]): Maybe<Directive> {
  const lines = entries.flatMap(([name, addresses]) =>
    [addresses].flat().map((address) => line(address, canonicalZone(name))),
  );
  // Without fallthrough, every name that is not listed would fail.
  return lines.length > 0 && directive(['hosts'], ['hosts'], [...lines, line('ttl', TTL_SECONDS), line('fallthrough')]);
}

function rewrites({ rewrites: rules = [] }: CorefileProps): Directive[] {
  return rules.map(({ from, to, match }, index) => {
    // The leading dot keeps the suffix corp.example from matching mycorp.example.
    const names = [from, to].map((name) => (match === 'suffix' ? `.${name.replace(/^\.|\.$/g, '')}.` : name));
    // Resolvers discard an answer that carries another name than they asked for. Exact rules restore it unasked.
    return directive(
      ['rewrites', index],
      ['rewrite', 'stop', 'name', match, ...names, ...(match === 'exact' ? [] : ['answer', 'auto'])],
    );
  });
}

export const zoneFileName = (zone: string): string => `db.${canonicalZone(zone)}`;

function withUserPlugins(ours: Directive[], props: CorefileProps, diagnostics: Diagnostics): Directive[] {
  const theirs = (props.plugins ?? []).map((plugin, index) => fromPlugin(plugin, ['plugins', index]));
  const replaced = new Set<string | undefined>();
  for (const { words, path = [] } of theirs) {
    const [name = '', zone] = words;
    if (!Object.hasOwn(REPLACEABLE, name) || (name === 'forward' && zone !== '.')) continue;
    replaced.add(name);
    for (const prop of REPLACEABLE[name]?.filter((it) => props[it] !== undefined) ?? []) {
      diagnostics.error(path, `replaces our ${name} plugin, so ${prop} would do nothing. Keep one of them.`);
    }
  }
  // Theirs go before our forward, which would otherwise take every name from a forward of theirs.
  const kept = ours.filter(({ words }) => !replaced.has(words[0]));
  const isCatchAll = ({ words }: Directive): boolean => words[0] === 'forward' && words[1] === '.';
  const all = [...kept, ...theirs];
  return [...all.filter((it) => !isCatchAll(it)), ...all.filter(isCatchAll)];
}

/** The server blocks that the typed props stand for. There is no `reload`: a change rolls the pods. */
export function composeCorefile(props: CorefileProps, drainSeconds: number, diagnostics: Diagnostics): Directive[] {
  const { clusterDomain = 'cluster.local', log } = props;
  checkRouting(props, clusterDomain, diagnostics);
  const hostEntries = Object.entries(props.hosts ?? {});
  const reporting = [
    line('errors'),
    log &&
      directive(
        ['log'],
        ['log', ...(log.format ? ['.', log.format] : [])],
        [log.classes && line('class', ...log.classes)],
      ),
    props.metrics !== false && line('prometheus', `:${USUAL_PORTS.prometheus}`),
  ];
  const server = (path: Path, zones: string[], plugins: Maybe<Directive>[], prefix = '', port = DNS_PORT): Directive =>
    directive(
      path,
      zones.map((zone) => `${prefix}${canonicalZone(zone)}:${port}`),
      plugins,
    );

  // A query goes to one block only, so a domain with its own block needs its own copy of what applies everywhere.
  const domainServer = (path: Path, zone: string, plugins: Maybe<Directive>[]): Directive =>
    server(path, [zone], [...reporting, hosts(hostEntries.filter(([name]) => isWithin(name, zone))), ...plugins]);

  const main = present([
    ...reporting,
    directive(undefined, ['health', `:${USUAL_PORTS.health}`], [line('lameduck', `${drainSeconds}s`)]),
    line('ready', `:${USUAL_PORTS.ready}`),
    ...rewrites(props),
    hosts(hostEntries),
    directive(
      ['clusterDomain'],
      ['kubernetes', clusterDomain, 'in-addr.arpa', 'ip6.arpa'],
      [
        line('pods', props.podRecords ?? 'insecure'),
        line('fallthrough', 'in-addr.arpa', 'ip6.arpa'),
        line('ttl', TTL_SECONDS),
      ],
    ),
    cache(props.cache, clusterDomain),
    line('loop'),
    line('loadbalance'),
    forward(props.upstreams ?? NODE_RESOLVERS, ['upstreams']),
  ]);

  return [
    server(['plugins'], ['.'], withUserPlugins(main, props, diagnostics)),
    ...Object.entries(props.stubDomains ?? {}).map(([zone, upstreams]) =>
      domainServer(['stubDomains', zone], zone, [cache(props.cache), forward(upstreams, ['stubDomains', zone])]),
    ),
    ...Object.keys(props.zones ?? {}).map((zone) =>
      domainServer(['zones', zone], zone, [line('file', `${CONFIG_FOLDER}/${zoneFileName(zone)}`)]),
    ),
    ...(props.serverBlocks ?? []).map(({ zones, plugins, scheme, port = SCHEMES[scheme].port }, index) => {
      const path = ['serverBlocks', index];
      return server(
        path,
        zones,
        plugins.map((plugin, inner) => fromPlugin(plugin, [...path, 'plugins', inner])),
        scheme === 'dns' ? '' : `${scheme}://`,
        port,
      );
    }),
  ];
}
