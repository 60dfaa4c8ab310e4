import * as z from 'zod';
import { canonicalIp, cidr, ip, isIp } from '../../../schema/addresses';
import * as field from '../../../schema/fields';
import { serviceShape } from '../../../workload/schema';

export const EXPOSE_CHOICES =
  '`HostPort` serves on the nodes that run the pods, and needs no load balancer. ' +
  '`LoadBalancer` needs a provider, and those often skip control plane nodes. ' +
  '`NodePort` serves on a high port of every node. ' +
  '`ClusterIP` serves only inside the cluster. ' +
  "`HostNetwork` listens in the node's own network.";

export const expose = z
  .strictObject({
    type: z.enum(['HostPort', 'LoadBalancer', 'NodePort', 'ClusterIP', 'HostNetwork']).describe(EXPOSE_CHOICES),
    httpPort: z
      .int({
        error: ({ input }) => (input === false ? 'is not a port. To switch HTTP off, set web: false.' : undefined),
      })
      .min(1)
      .max(65535)
      .optional()
      .describe('The port that takes HTTP. Omitted: 80, or any free one for `NodePort`.'),
    httpsPort: field.port
      .optional()
      .describe('The port that takes HTTPS. Omitted: 443, or any free one for `NodePort`.'),
    publicHttpsPort: field.port
      .optional()
      .describe('For redirects and HTTP/3, where something in front maps another port to ours. Omitted: `httpsPort`.'),
    address: z
      .string({
        error: ({ input }) =>
          Array.isArray(input) ? 'is not one address. For several, use expose.addresses.' : undefined,
      })
      .overwrite((value) => (isIp(value) ? canonicalIp(value) : value.toLowerCase().replace(/\.$/, '')))
      .refine(
        // The API server refuses a status with any other kind of name.
        (value) => isIp(value) || (/[a-z]/.test(value) && field.objectName.safeParse(value).success),
        'is not one IP address or host name. For several, use expose.addresses.',
      )
      .optional()
      .describe(
        "The IP address or name to write into each Ingress's status. Omitted: the load balancer's, the Service's name for `ClusterIP`, or none.",
      ),
    addresses: z
      .array(ip)
      .min(1)
      .optional()
      .describe('Several IP addresses for the status, such as one of each family. Omitted: `address` decides.'),
    hostIP: ip
      .optional()
      .describe("The one address of a node that takes traffic on host ports. Omitted: all of the node's addresses."),
    loadBalancerIP: ip
      .optional()
      .describe("The address to ask the load balancer's provider for. Omitted: the provider chooses."),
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

export const service = z
  .strictObject({
    name: field.dnsLabel.optional().describe("Its name. Omitted: the add-on's name."),
    ...serviceShape,
    ipFamilyPolicy: z
      .enum(['SingleStack', 'PreferDualStack', 'RequireDualStack'])
      .optional()
      .describe('`PreferDualStack` takes both families where the cluster has them. Omitted: follows `ipFamilies`.'),
    clusterIP: ip.optional().describe('Its address inside the cluster, which cannot change later. Omitted: any.'),
    externalIPs: z
      .array(ip)
      .min(1)
      .optional()
      .describe('Addresses that you route to the nodes, where the Service then answers too. Omitted: none.'),
  })
  .meta({ id: 'ServiceProps' });
