import * as z from 'zod';
import { hostname, ip, isCidr } from '../../../schema/addresses';
import { deferred } from '../../../schema/deferred';
import * as field from '../../../schema/fields';
import { whyBadPattern } from './pattern';
import { whyUnwritable } from './syntax';
import { parseUpstream } from './upstream';

const word = z.string().superRefine((value, context) => {
  const reason = whyUnwritable(value);
  if (reason)
    context.addIssue({
      code: 'custom',
      input: value,
      message: `${reason}. It cannot be written in a Corefile, so change it.`,
    });
});

// Keeps its spelling, so that two keys that differ only in case or a last dot do not silently become one.
const domainKey = z
  .string()
  .refine((value) => hostname.safeParse(value).success, 'is not a domain name, such as corp.example.');

const zone = z
  .string()
  .refine(
    (value) => value === '.' || isCidr(value) || hostname.safeParse(value).success,
    'is not a domain name, such as corp.example, or an address range for reverse lookups.',
  );

const servers = z
  .array(
    z
      .string()
      .refine(
        (value) => parseUpstream(value) || field.absolutePath.safeParse(value).success,
        'is not a server. Write 192.0.2.1, 192.0.2.1:5353, [2001:db8::1]:53, tls://192.0.2.1 or the path of a resolv.conf.',
      ),
  )
  .min(1)
  .max(15);

export const MAX_CONCURRENT = 1000;

const forwardSettings = deferred(() =>
  z
    .strictObject({
      servers: servers.describe('Addresses, each with an optional port, and `tls://` before it for DNS over TLS.'),
      policy: z
        .enum(['random', 'round_robin', 'sequential'])
        .optional()
        .describe('Which to ask first. Omitted: `random`.'),
      transport: z
        .enum(['force_tcp', 'prefer_udp'])
        .optional()
        .describe('The protocol for forwarded queries. Omitted: what the client used.'),
      tlsServerName: hostname.optional().describe("The name in the servers' certificate. Omitted: their addresses."),
      tlsCaFile: field.absolutePath
        .optional()
        .describe("A mounted CA bundle for them. Omitted: the image's public CAs."),
      maxConcurrent: z
        .int()
        .min(1)
        .default(MAX_CONCURRENT)
        .describe('Further queries are refused, which bounds memory.'),
    })
    .meta({ id: 'ForwardProps' }),
);

const forward = z
  .union([servers, forwardSettings])
  .transform((value) => (Array.isArray(value) ? { servers: value, maxConcurrent: MAX_CONCURRENT } : value) as Forward);

export type Forward = z.output<typeof forwardSettings>;

export interface Plugin {
  name: string;
  args?: (string | number)[] | undefined;
  block?: Plugin[] | undefined;
}

const plugin: z.ZodType<Plugin> = z
  .strictObject({
    name: field
      .matching(/^[\w.:-]+$/, 'is not the name of a plugin or an option. Give its arguments in args.')
      .refine((name) => name !== 'import', 'would bring in directives that cannot be checked. Use corefile for that.')
      .describe('The plugin, or inside a block, the option.'),
    args: z
      .array(z.union([word, z.number()]))
      .optional()
      .describe('One entry for each argument. They are quoted for you. Omitted: none.'),
    get block() {
      return z.array(plugin).optional().describe('The lines between its braces. Omitted: none.');
    },
  })
  .meta({ id: 'CorefileDirective' });

const rewrite = deferred(() =>
  z
    .strictObject({
      from: word.min(1).max(10_000).describe('The name, suffix or regular expression that is asked for.'),
      to: word.min(1).describe('What is looked up in its place. `{1}` stands for the first group of an expression.'),
      match: z.enum(['exact', 'suffix', 'regex']).default('exact').describe('How `from` is compared.'),
    })
    .superRefine((rule, context) => {
      const fault = rule.match === 'regex' && whyBadPattern(rule.from, rule.to);
      if (fault)
        context.addIssue({ code: 'custom', path: [fault.side], input: rule[fault.side], message: fault.message });
      for (const side of rule.match === 'regex' ? [] : (['from', 'to'] as const)) {
        if (hostname.safeParse(rule.match === 'suffix' ? rule[side].replace(/^\./, '') : rule[side]).success) continue;
        const message = 'is not a domain name. For a pattern, set match: suffix or match: regex.';
        context.addIssue({ code: 'custom', path: [side], input: rule[side], message });
      }
    })
    .meta({ id: 'RewriteProps' }),
);

const cache = deferred(() =>
  z
    .strictObject({
      ttlSeconds: field.seconds.min(1).default(30).describe('The longest that an answer is kept.'),
      prefetch: z
        .int()
        .min(1)
        .optional()
        .describe('Refresh a name before it expires once it has been asked this often in a minute. Omitted: never.'),
      serveStaleSeconds: field.seconds
        .min(1)
        .optional()
        .describe('How long after expiry an answer may still be served while it is refreshed. Omitted: not at all.'),
      servfailSeconds: z
        .int()
        .min(0)
        .max(300)
        .optional()
        .describe('How long failures are kept. Needs 1.9.4. Omitted: 5.'),
      skipClusterDomain: z
        .boolean()
        .optional()
        .describe("Never cache the cluster's own names. Needs 1.9.4. Omitted: they are cached."),
    })
    .meta({ id: 'CacheProps' }),
);

const log = deferred(() =>
  z
    .strictObject({
      classes: z
        .array(z.enum(['success', 'denial', 'error']))
        .min(1)
        .optional()
        .describe('The kinds of answer to log. Omitted: all.'),
      format: word
        .refine((format) => format.includes('{'), 'has no placeholder, such as {name}. Add one.')
        .optional()
        .describe('A line with placeholders such as `{remote}`, `{name}` and `{rcode}`. Omitted: `{common}`.'),
    })
    .meta({ id: 'QueryLogProps' }),
);

/** The props from which a Corefile is written. None has a schema default, so that it shows which were given. */
export const corefileShape = {
  clusterDomain: hostname.optional().describe("Must match the kubelets' `clusterDomain`. Omitted: `cluster.local`."),
  upstreams: forward
    .optional()
    .describe("The DNS servers for names outside the cluster. Omitted: the node's resolvers."),
  stubDomains: z.record(zone, forward).optional().describe('Servers for particular domains. Omitted: none.'),
  hosts: z
    .record(domainKey, z.union([ip, z.array(ip).min(1)]))
    .optional()
    .describe('Fixed addresses for names. Every other name still resolves. Omitted: none.'),
  rewrites: z.array(rewrite).optional().describe("Answer a query for one name with another's records. Omitted: none."),
  cache: z
    .union([z.boolean(), cache])
    .optional()
    .describe('`false` switches it off. Omitted: answers are kept for 30 s.'),
  log: field.switchable(log).optional().describe('Log queries. Omitted: only errors are logged.'),
  metrics: z.boolean().optional().describe('Serve Prometheus metrics on port 9153. Omitted: on.'),
  podRecords: z
    .enum(['insecure', 'verified', 'disabled'])
    .optional()
    .describe(
      'Names such as `10-0-0-1.ns.pod`. `verified` watches every pod. Omitted: `insecure`, as distributions have it.',
    ),
  zones: z
    .record(domainKey, field.text.min(1))
    .optional()
    .describe('The text of a zone file for each domain. Omitted: none.'),
  plugins: z
    .array(plugin)
    .optional()
    .describe('More plugins for the main server block. Each replaces ours of the same name. Omitted: none.'),
  serverBlocks: z
    .array(
      deferred(() =>
        z
          .strictObject({
            zones: z.array(zone).min(1).describe('The domains that it answers for.'),
            scheme: z
              .enum(['dns', 'tls', 'https', 'grpc', 'quic', 'https3'])
              .default('dns')
              .describe('Its protocol. All but `dns` get their certificate from the `tls` plugin.'),
            port: field.port
              .optional()
              .describe("Also opened on the Service. Omitted: the scheme's; for `dns`, the add-on's `port`."),
            plugins: z.array(plugin).min(1).describe('All of its plugins.'),
          })
          .meta({ id: 'ServerBlockProps' }),
      ),
    )
    .optional()
    .describe('More server blocks. Omitted: none.'),
};

export const DEFAULT_CACHE = { ttlSeconds: 30 };

export type CorefileProps = z.output<z.ZodObject<typeof corefileShape>>;
export type ServerBlock = NonNullable<CorefileProps['serverBlocks']>[number];
export type Cache = z.output<typeof cache>;
