import * as z from 'zod';
import { canonicalIp, cidr, ipOrCidr, isIp } from '../../schema/addresses';
import * as field from '../../schema/fields';
import { addonName, commonShape, resourcesSchema, serverShape, serviceShape } from '../../workload/schema';
import { DEFAULT_IMAGES } from '../images';

const EXPOSE_CHOICES =
  '`HostPort` serves on the nodes that run the pods, and needs no load balancer. ' +
  '`LoadBalancer` needs a provider, and those often skip control plane nodes. ' +
  '`NodePort` serves on a high port of every node. ' +
  '`ClusterIP` serves only inside the cluster. ' +
  "`HostNetwork` listens in the node's own network.";

const expose = z
  .strictObject({
    type: z.enum(['HostPort', 'LoadBalancer', 'NodePort', 'ClusterIP', 'HostNetwork']).describe(EXPOSE_CHOICES),
    httpPort: field.port.optional().describe('The port that takes HTTP. Omitted: 80, or any free one for `NodePort`.'),
    httpsPort: field.port
      .optional()
      .describe('The port that takes HTTPS. Omitted: 443, or any free one for `NodePort`.'),
    publicHttpsPort: field.port
      .optional()
      .describe('For redirects and HTTP/3, where something in front maps another port to ours. Omitted: `httpsPort`.'),
    address: z
      .string()
      .overwrite((value) => (isIp(value) ? canonicalIp(value) : value.toLowerCase().replace(/\.$/, '')))
      .refine(
        // The API server refuses a status with any other kind of name.
        (value) => isIp(value) || (/[a-z]/.test(value) && field.objectName.safeParse(value).success),
        'is not one IP address or host name. For several nodes, give a name that resolves to all of them.',
      )
      .optional()
      .describe(
        "The IP address or name to write into each Ingress's status. Omitted: the load balancer's, the Service's name for `ClusterIP`, or none.",
      ),
    externalTrafficPolicy: z
      .enum(['Cluster', 'Local'])
      .optional()
      .describe("`Local` keeps the client's address, and serves only on nodes with a pod. Omitted: `Cluster`."),
    loadBalancerClass: field.labelKey.optional().describe("Which provider serves it. Omitted: the cluster's default."),
    loadBalancerSourceRanges: z.array(cidr).min(1).optional().describe('Who may connect to it. Omitted: anyone.'),
    runAsRoot: z
      .boolean()
      .optional()
      .describe(
        'Lets `HostNetwork` bind ports below 1024, as root with only that capability. Omitted: they are refused.',
      ),
  })
  .meta({ id: 'ExposeProps' });

const entryPoint = z
  .strictObject({
    port: field.port.describe('The port that clients use, exposed in the same way as HTTP.'),
    protocol: z.enum(['TCP', 'UDP']).default('TCP').describe('What it carries.'),
  })
  .meta({ id: 'EntryPointProps' });

const entryPointName = field
  .matching(
    /^(?=.{1,15}$)[a-z][a-z0-9]*(?:-[a-z0-9]+)*$/,
    'is not a port name. Use up to 15 lower-case letters, digits and hyphens.',
  )
  .refine(
    (name) => !['web', 'websecure', 'http3', 'traefik', 'metrics'].includes(name),
    'is one of ours. Choose another name.',
  );

const gatewayApi = z
  .strictObject({
    className: field.objectName.optional().describe("The GatewayClass to generate. Omitted: the add-on's name."),
    gateway: field
      .switchable(
        z
          .strictObject({
            routesFrom: z
              .enum(['All', 'Same'])
              .default('All')
              .describe('The namespaces whose routes may attach to it.'),
          })
          .meta({ id: 'GatewayProps' }),
      )
      .optional()
      .describe('Also generate a Gateway, which listens for HTTPS too if `tls.secretName` is set. Omitted: none.'),
  })
  .meta({ id: 'GatewayApiProps' });

const ingressNginx = z
  .strictObject({
    className: field.objectName.default('nginx').describe('The class that those Ingresses name.'),
    controller: field
      .matching(/^[a-z0-9.-]+\/[\w./-]+$/, 'is not a controller name, such as k8s.io/ingress-nginx.')
      .default('k8s.io/ingress-nginx')
      .describe("That class's `spec.controller`, which cannot change once the class exists."),
    createClass: z
      .boolean()
      .default(true)
      .describe('Generate that IngressClass. Set `false` while ingress-nginx owns it.'),
    publishStatus: z.boolean().default(true).describe('Write their status. Set `false` while ingress-nginx does.'),
  })
  .meta({ id: 'IngressNginxProps' });

const providers = z
  .strictObject({
    ingress: z.boolean().default(true).describe("Serve Ingresses of the add-on's own class."),
    ingressNginx: field
      .switchable(ingressNginx)
      .optional()
      .describe('Serve Ingresses written for ingress-nginx. Omitted: no.'),
    gatewayApi: field
      .switchable(gatewayApi)
      .optional()
      .describe('Serve the Gateway API, whose CRDs you install. Omitted: no.'),
    crd: z
      .boolean()
      .default(false)
      .describe("Serve Traefik's own kinds, such as IngressRoute, whose CRDs you install."),
  })
  .meta({ id: 'TraefikProvidersProps' });

const accessLog = z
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
  .meta({ id: 'AccessLogProps' });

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
    resources: resourcesSchema.optional().describe('Its CPU and memory. Omitted: 250m of CPU and 256Mi of memory.'),
    ...commonShape,
    ...serverShape,
    service: z
      .strictObject(serviceShape)
      .meta({ id: 'ServiceProps' })
      .prefault({})
      .describe('The Service in front of the pods.'),
    bundledIngressDisabled: z
      .boolean()
      .default(false)
      .describe('Says that the ingress controller of k3s or RKE2 is switched off, which ends the warning about it.'),
    ingressClass: z
      .strictObject({
        name: field.objectName.optional().describe("Its name. Omitted: the add-on's name."),
        isDefault: z.boolean().default(false).describe('New Ingresses that name no class get this one.'),
      })
      .meta({ id: 'IngressClassProps' })
      .prefault({})
      .describe('The class that this instance serves, and no other.'),
    providers: providers.prefault({}).describe('Where routes come from. Permissions follow these.'),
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
    entryPoints: z
      .record(entryPointName, entryPoint)
      .optional()
      .describe('More TCP and UDP ports, by name. A route uses one by naming it. Omitted: none.'),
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
  })
  .meta({ id: 'TraefikProps' });

export type TraefikSettings = z.output<typeof traefikSchema>;
