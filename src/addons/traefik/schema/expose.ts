import * as z from 'zod/mini';
import { canonicalHostname, canonicalIp, cidr, ip, isIp } from '../../../schema/addresses';
import { namedType, optionalProp, requiredProp } from '../../../schema/documented';
import * as field from '../../../schema/fields';
import { serviceShape } from '../../../workload/schema';

export const EXPOSE_CHOICES =
  '`HostPort` serves on the nodes that run the pods, and needs no load balancer. ' +
  '`LoadBalancer` needs a provider, and those often skip control plane nodes. ' +
  '`NodePort` serves on a high port of every node. ' +
  '`ClusterIP` serves only inside the cluster. ' +
  "`HostNetwork` listens in the node's own network.";

export const expose = namedType(
  'ExposeProps',
  z.strictObject({
    type: requiredProp(z.enum(['HostPort', 'LoadBalancer', 'NodePort', 'ClusterIP', 'HostNetwork']), EXPOSE_CHOICES),
    httpPort: optionalProp(
      z
        .int({
          error: ({ input }) => (input === false ? 'is not a port. To switch HTTP off, set web: false.' : undefined),
        })
        .check(z.minimum(1), z.maximum(65535)),
      'The port that takes HTTP. Omitted: 80, or any free one for `NodePort`.',
    ),
    httpsPort: optionalProp(field.port, 'The port that takes HTTPS. Omitted: 443, or any free one for `NodePort`.'),
    publicHttpsPort: optionalProp(
      field.port,
      'For redirects and HTTP/3, where something in front maps another port to ours. Omitted: `httpsPort`.',
    ),
    address: optionalProp(
      z
        .string({
          error: ({ input }) =>
            Array.isArray(input) ? 'is not one address. For several, use expose.addresses.' : undefined,
        })
        .check(
          z.overwrite((value) => (isIp(value) ? canonicalIp(value) : canonicalHostname(value))),
          z.refine(
            // The API server refuses a status with any other kind of name.
            (value) => isIp(value) || (/[a-z]/.test(value) && field.objectName.safeParse(value).success),
            'is not one IP address or host name. For several, use expose.addresses.',
          ),
        ),
      "The IP address or name to write into each Ingress's status. Omitted: the load balancer's, the Service's name for `ClusterIP`, or none.",
    ),
    addresses: optionalProp(
      field.nonEmptyList(ip),
      'Several IP addresses for the status, such as one of each family. Omitted: `address` decides.',
    ),
    hostIP: optionalProp(
      ip,
      "The one address of a node that takes traffic on host ports. Omitted: all of the node's addresses.",
    ),
    loadBalancerIP: optionalProp(
      ip,
      "The address to ask the load balancer's provider for. Omitted: the provider chooses.",
    ),
    externalTrafficPolicy: optionalProp(
      z.enum(['Cluster', 'Local']),
      "`Local` keeps the client's address, and serves only on nodes with a pod. Omitted: `Cluster`.",
    ),
    loadBalancerClass: optionalProp(field.labelKey, "Which provider serves it. Omitted: the cluster's default."),
    loadBalancerSourceRanges: optionalProp(field.nonEmptyList(cidr), 'Who may connect to it. Omitted: anyone.'),
    runAsRoot: optionalProp(
      field.flag,
      'Lets `HostNetwork` bind ports below 1024, as root with only that capability. Omitted: they are refused.',
    ),
  }),
);

export const service = namedType(
  'ServiceProps',
  z.strictObject({
    name: optionalProp(field.dnsLabel, "Its name. Omitted: the add-on's name."),
    ...serviceShape,
    ipFamilyPolicy: optionalProp(
      z.enum(['SingleStack', 'PreferDualStack', 'RequireDualStack']),
      '`PreferDualStack` takes both families where the cluster has them. Omitted: follows `ipFamilies`.',
    ),
    clusterIP: optionalProp(ip, 'Its address inside the cluster, which cannot change later. Omitted: any.'),
    externalIPs: optionalProp(
      field.nonEmptyList(ip),
      'Addresses that you route to the nodes, where the Service then answers too. Omitted: none.',
    ),
  }),
);
