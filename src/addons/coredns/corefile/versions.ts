/** The oldest CoreDNS that reads EndpointSlices from the API versions that supported clusters serve. */
export const OLDEST_COREDNS = '1.8.4';

/**
 * The first release that knows each plugin or option, for those newer than the oldest supported.
 * Each pattern is matched against the plugin's line, followed by `>` and the option's line.
 */
const FIRST_RELEASES: [pattern: RegExp, version: string][] = [
  [/^(?:geoip|header)\b[^>]*$/, '1.8.5'],
  [/^tsig\b[^>]*$/, '1.9.4'],
  [/^view\b[^>]*$/, '1.10.0'],
  [/^timeouts\b[^>]*$/, '1.10.1'],
  [/^multisocket\b[^>]*$/, '1.12.0'],
  [/^acl\b.*> drop\b/, '1.10.1'],
  [/^cache\b.*> serve_stale \S+ (?:immediate|verify)/, '1.9.2'],
  [/^cache\b.*> (?:servfail|disable)\b/, '1.9.4'],
  [/^cache\b.*> keepttl\b/, '1.10.1'],
  [/^cache\b.*> serve_stale_policy\b/, '1.14.7'],
  [/^dns64\b.*> allow_ipv4\b/, '1.8.7'],
  [/^errors\b.*> consolidate .* (?:warning|error|info|debug)$/, '1.8.5'],
  [/^errors\b.*> consolidate .* show_first$/, '1.14.0'],
  [/^errors\b.*> stacktrace\b/, '1.9.3'],
  [/^file\b.*> fallthrough\b/, '1.12.2'],
  [/^file\b.*> reload_by_mtime\b/, '1.14.4'],
  [/^forward\b[^>]* https:\/\/[^>]*$/, '1.14.5'],
  [/^forward\b[^>]* tls:\/\/\S+%[^>]*$/, '1.13.2'],
  [/^forward\b.*> health_check .*\bdomain /, '1.9.2'],
  [/^forward\b.*> next\b/, '1.11.4'],
  [/^forward\b.*> failfast_all_unhealthy_upstreams\b/, '1.12.1'],
  [/^forward\b.*> failover\b/, '1.13.0'],
  [/^forward\b.*> max_connect_attempts\b/, '1.13.2'],
  [/^forward\b.*> max_idle_conns\b/, '1.14.1'],
  [/^forward\b.*> max_age\b/, '1.14.3'],
  [/^forward\b.*> (?:resolver|next_on_nodata)\b/, '1.14.4'],
  [/^forward\b.*> (?:read_timeout|doh_method)\b/, '1.14.5'],
  [/^forward\b.*> source_address\b/, '1.14.6'],
  [/^hosts\b.*> fallthrough_unsupported\b/, '1.14.7'],
  [/^kubernetes\b.*> multicluster\b/, '1.12.2'],
  [/^kubernetes\b.*> startup_timeout\b/, '1.12.3'],
  [/^kubernetes\b.*> apiserver_(?:qps|burst|max_inflight)\b/, '1.14.0'],
  [/^kubernetes\b.*> zonal\b/, '1.14.7'],
  [/^loadbalance weighted\b[^>]*$/, '1.10.1'],
  [/^loadbalance\b.*> prefer\b/, '1.12.4'],
  [/^prometheus\b.*> runtime_metrics\b/, '1.14.3'],
  [/^ready\b.*> monitor\b/, '1.12.2'],
  [/^rewrite (?:stop |continue )?cname\b[^>]*$/, '1.11.0'],
  [/^rewrite (?:stop |continue )?rcode\b[^>]*$/, '1.11.3'],
  [/^template\b.*> ederror\b/, '1.10.1'],
];

export const SEVERAL_FORWARDS_SINCE = '1.9.4';
/** From here on, the image's program may bind port 53 without being root. */
export const FILE_CAPABILITY_SINCE = '1.11.0';

const LONGEST_WORD_TO_MATCH = 100;

/** The releases that a plugin's line, or one of its option lines, needs. */
export function releasesNeeded(plugin: readonly string[], option?: readonly string[]): string[] {
  const spell = (words: readonly string[]): string =>
    words.map((word) => word.slice(0, LONGEST_WORD_TO_MATCH).replace(/[\s>]/g, '_')).join(' ');
  const text = option ? `${plugin[0]} > ${spell(option)}` : spell(plugin);
  return FIRST_RELEASES.filter(([pattern]) => pattern.test(text)).map(([, version]) => version);
}
