import * as z from 'zod';
import { ipOrCidr } from '../../../schema/addresses';
import { deferred } from '../../../schema/deferred';
import * as field from '../../../schema/fields';
import { addonName, commonShape, resourcesSchema, serverShape } from '../../../workload/schema';
import { DEFAULT_IMAGES } from '../../images';
import { acme } from './acme';
import { dashboard } from './dashboard';
import { entryPointsShape } from './entry-points';
import { expose, EXPOSE_CHOICES, service } from './expose';
import { middlewares } from './middlewares';
import { plugins } from './plugins';
import { providers } from './providers';
import { routingFilesShape } from './routing-files';

const sourceOfVariables = z.strictObject({ name: field.objectName, optional: z.boolean().optional() }).optional();

const envFromSource = deferred(() =>
  z
    .strictObject({ secretRef: sourceOfVariables, configMapRef: sourceOfVariables, prefix: field.line.optional() })
    .refine((it) => !it.secretRef !== !it.configMapRef, 'needs exactly one of secretRef and configMapRef.')
    .meta({ id: 'EnvFromSource', description: 'A Kubernetes source of variables: `secretRef` or `configMapRef`.' }),
);

const accessLog = deferred(() =>
  z
    .strictObject({
      format: z.enum(['common', 'json']).default('common').describe('How each request is written.'),
      statusCodes: z
        .array(
          z.union([
            z
              .string()
              .refine(
                (text) => /^[1-5]\d\d(?:-[1-5]\d\d)?$/.test(text) && text.slice(0, 3) <= text.slice(-3),
                'is not a status or a rising range, such as 500-599.',
              ),
            z.int().min(100).max(599),
          ]),
        )
        .min(1)
        .optional()
        .describe('Log only these, such as `404` or `500-599`. Omitted: all.'),
    })
    .meta({ id: 'AccessLogProps' }),
);

const load = deferred(() =>
  z
    .strictObject({
      requestsPerSecond: field.traffic
        .optional()
        .describe('Requests that all pods together serve at peak. Omitted: 0.'),
      newConnectionsPerSecond: field.traffic.optional().describe('TLS handshakes at peak. Omitted: 0.'),
      openConnections: field.traffic
        .optional()
        .describe('Client connections that are open at once, WebSockets included. Omitted: 0.'),
    })
    .meta({ id: 'TraefikLoadProps' }),
);

export const traefikSchema = z
  .strictObject({
    expose: expose.describe(
      `How traffic reaches Traefik; no default suits every cluster. Set \`expose.type\`: ${EXPOSE_CHOICES}`,
    ),
    name: addonName
      .default('traefik')
      .describe('Names the objects and, unless those are given, the namespace and class.'),
    namespace: field.dnsLabel
      .optional()
      .describe('Where its objects live. Omitted: one named like the add-on, which is generated too.'),
    image: field.image.optional().describe(`The image to run. Omitted: \`${DEFAULT_IMAGES.traefik}\`.`),
    version: field.version
      .optional()
      .describe(
        "Traefik's version, 3.7 or later. Without `image`, it picks the default image's tag. Omitted: the tag's.",
      ),
    resources: resourcesSchema
      .optional()
      .describe('Its CPU and memory. Omitted: 250m of CPU and 256Mi of memory, or more for `load`.'),
    load: load
      .optional()
      .describe(
        'Raises the default resources, so that the pods carry this load with one of them down. Omitted: no change.',
      ),
    ...commonShape,
    ...serverShape,
    envFrom: z
      .array(envFromSource)
      .optional()
      .describe('Secrets and ConfigMaps whose keys all become variables. Omitted: none.'),
    selector: field.labels
      .refine((labels) => Object.keys(labels).length > 0, 'is empty, and would select every pod. Give a label.')
      .optional()
      .describe('The labels that select the pods. It cannot change on a live workload. Omitted: our three labels.'),
    containerName: field.dnsLabel.default('traefik').describe("Must match the live container's name in a takeover."),
    service: service.prefault({}).describe('The Service in front of the pods.'),
    bundledIngressDisabled: z
      .boolean()
      .default(false)
      .describe('Says that the ingress controller of k3s or RKE2 is switched off, which hides that warning.'),
    ingressClass: z
      .strictObject({
        name: field.objectName.optional().describe("Its name. Omitted: the add-on's name."),
        isDefault: z.boolean().default(false).describe('New Ingresses that name no class get this one.'),
        create: z.boolean().default(true).describe('`false` serves a class that something else owns.'),
      })
      .meta({ id: 'IngressClassProps' })
      .prefault({})
      .describe('The class that this instance serves, and no other.'),
    providers: providers.prefault({}).describe('Where routes come from. They decide the RBAC rules.'),
    watchNamespaces: z
      .array(field.dnsLabel)
      .min(1)
      .optional()
      .describe("Serve, and read Secrets in, only these existing namespaces and the add-on's own. Omitted: all."),
    tls: z
      .strictObject({
        secretName: field.objectName
          .optional()
          .describe("A TLS Secret in the add-on's namespace, for hosts without their own. Omitted: a self-signed one."),
        minVersion: z.enum(['1.2', '1.3']).optional().describe('The oldest TLS version accepted. Omitted: 1.2.'),
        redirect: z.boolean().default(false).describe('Redirect all HTTP to HTTPS on the public port.'),
      })
      .meta({ id: 'TlsProps' })
      .prefault({})
      .describe('HTTPS settings.'),
    http3: z.boolean().default(false).describe('Also serve HTTP/3, on the HTTPS port over UDP.'),
    acme: acme.optional().describe("Get certificates from Let's Encrypt or another authority. Omitted: no."),
    ...entryPointsShape,
    middlewares: middlewares
      .optional()
      .describe('Steps that change or refuse requests, by name. An Ingress names one as `NAME@file`. Omitted: none.'),
    plugins: plugins.optional().describe('Plugins by name, for a middleware to use. Omitted: none.'),
    ...routingFilesShape,
    dashboard: field
      .switchable(dashboard)
      .optional()
      .describe('Serve the dashboard and its API. `true` serves them only to `kubectl port-forward`. Omitted: no.'),
    aliasHeaders: z
      .enum(['keep', 'delete', 'reject'])
      .optional()
      .describe(
        'What happens to a request header such as `X_User`, which some backends read as `X-User`. ' +
          'Needs Traefik 3.7.12. Omitted: it is kept, and Traefik warns at each start.',
      ),
    trustedProxies: z
      .array(ipOrCidr)
      .min(1)
      .optional()
      .describe('Addresses and ranges whose `X-Forwarded` headers are kept. Omitted: none.'),
    proxyProtocol: z.boolean().default(false).describe('Accept the PROXY protocol from `trustedProxies`.'),
    timeouts: z
      .strictObject({
        readSeconds: field.seconds
          .optional()
          .describe('To read a whole request, with its body; 0 is no limit. Omitted: 60.'),
        writeSeconds: field.seconds.optional().describe('To write a response. Omitted: no limit.'),
        idleSeconds: field.seconds.optional().describe('Before an idle connection is closed. Omitted: 180.'),
        shutdownSeconds: field.seconds.default(10).describe('For open requests to finish, after `drainSeconds`.'),
      })
      .meta({ id: 'TimeoutsProps' })
      .prefault({})
      .describe('Time limits for clients.'),
    accessLog: field.switchable(accessLog).optional().describe('Log requests to standard output. Omitted: no.'),
    logLevel: z.enum(['DEBUG', 'INFO', 'WARN', 'ERROR']).default('INFO').describe("Traefik's own log."),
    metrics: z.boolean().default(true).describe('Serve Prometheus metrics.'),
    metricsPort: field.port
      .optional()
      .describe("The port for metrics. Omitted: 9100, or 19100 on the host network, where 9100 is node-exporter's."),
    healthPort: field.port.optional().describe('For the probes. Omitted: 8080, or 18080 on the host network.'),
    extraArgs: z
      .array(
        field.line.regex(
          /^--[A-Za-z][\w.[\]-]*(?:=.*)?$/s,
          'is not a flag. Write --name or --name=value, as one entry.',
        ),
      )
      .optional()
      .describe(
        'More flags, as written, except that `$(NAME)` reads a variable of `env`. One that we set is refused. Omitted: none.',
      ),
    omitArgs: z
      .array(
        field.matching(
          /^(?:--)?[A-Za-z][\w.*[\]-]*$/,
          'is not the name of a flag. Write one without its value, such as entrypoints.web.asdefault.',
        ),
      )
      .optional()
      .describe(
        'Names of our flags to leave out, so that Traefik uses its default or your `extraArgs`. ' +
          '`*` stands for one part of a name. Omitted: none.',
      ),
  })
  .meta({ id: 'TraefikProps' });

export type TraefikSettings = z.output<typeof traefikSchema>;
