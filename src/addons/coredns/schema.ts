import * as z from 'zod';
import { cidr, ip } from '../../schema/addresses';
import { deferred } from '../../schema/deferred';
import * as field from '../../schema/fields';
import { addonName, commonShape, resourcesSchema, serverShape, serviceShape } from '../../workload/schema';
import { DEFAULT_IMAGES } from '../images';
import { DNS_PORT } from './corefile/listeners';
import { corefileShape } from './corefile/schema';

const steps = deferred(() =>
  z
    .array(
      z
        .strictObject({
          from: z.int().min(0).describe('The number of nodes or cores at which this step begins.'),
          replicas: field.count.min(1).describe('The number of pods from there on.'),
        })
        .meta({ id: 'LadderStep' }),
    )
    .min(1)
    .refine(
      (all) => new Set(all.map(({ from }) => from)).size === all.length,
      'has two steps with the same from. Keep one.',
    ),
);

const autoscaler = deferred(() =>
  z
    .strictObject({
      linear: z
        .strictObject({
          nodesPerReplica: z.number().min(0.01).default(16).describe('One pod for this many nodes.'),
          coresPerReplica: z.number().min(0.01).default(256).describe('Or for this many cores, if that gives more.'),
          minReplicas: field.count.min(1).optional().describe('The fewest pods. Omitted: 2.'),
          maxReplicas: field.count.min(1).optional().describe('The most pods. Omitted: no limit.'),
        })
        .meta({ id: 'LinearScalingProps' })
        .optional()
        .describe('Replicas in proportion to the cluster. Omitted: this, with its defaults, unless `ladder` is given.'),
      ladder: z
        .strictObject({
          nodes: steps.optional().describe('Steps by the number of nodes. Omitted: only cores count.'),
          cores: steps.optional().describe('Steps by the number of cores. Omitted: only nodes count.'),
        })
        .refine((ladder) => ladder.nodes ?? ladder.cores, 'has no steps. Give nodes or cores.')
        .meta({ id: 'LadderScalingProps' })
        .optional()
        .describe('Replicas in steps. The list that gives more wins. Omitted: `linear` applies.'),
      nodeLabels: field.labels.optional().describe('Count only the nodes with these labels. Omitted: all nodes.'),
      includeUnschedulableNodes: z.boolean().optional().describe('Count cordoned nodes too. Omitted: do not.'),
      image: field.image.optional().describe(`The image to run. Omitted: \`${DEFAULT_IMAGES.autoscaler}\`.`),
      resources: resourcesSchema.optional().describe('Its CPU and memory. Omitted: 20m of CPU and 64Mi of memory.'),
    })
    .refine((it) => !(it.linear && it.ladder), 'has both linear and ladder. Keep one.')
    .meta({ id: 'DnsAutoscalerProps' }),
);

export const fileName = field
  .matching(
    /^[A-Za-z0-9](?:[\w.-]{0,61}[A-Za-z0-9])?$/,
    'is not a file name. Use up to 63 letters, digits, "-", "_" and ".".',
  )
  .refine((name) => name !== 'Corefile', 'is reserved. Give a whole Corefile as corefile.');

const fileFromConfigMap = z
  .strictObject({
    configMap: field.objectName.describe("A ConfigMap in the add-on's namespace, with a key named like the file."),
  })
  .meta({ id: 'ConfigMapFileProps' });

export const coreDnsSchema = z
  .strictObject({
    name: addonName
      .optional()
      .describe(
        "Another name gives a second CoreDNS beside the cluster's. Omitted: the distribution's, usually `coredns`.",
      ),
    namespace: field.dnsLabel.optional().describe('Where its objects live. Omitted: `kube-system`.'),
    image: field.image.optional().describe(`The image to run. Omitted: \`${DEFAULT_IMAGES.coreDns}\`.`),
    version: field.version
      .optional()
      .describe(
        "CoreDNS's version, 1.8.4 or later. Without `image`, it picks the default image's tag. Omitted: the tag's.",
      ),
    resources: resourcesSchema
      .optional()
      .describe('Its CPU and memory. Omitted: 150m of CPU and 170Mi of memory, or more for `load` and `clusterSize`.'),
    load: deferred(() =>
      z
        .strictObject({ queriesPerSecond: field.traffic.describe('Queries that all pods together answer at peak.') })
        .meta({ id: 'DnsLoadProps' }),
    )
      .optional()
      .describe('Raises the default CPU, so that the pods carry this load with one of them down. Omitted: no change.'),
    ...commonShape,
    ...serverShape,
    autoscaler: field
      .switchable(autoscaler)
      .optional()
      .describe('Scale with the size of the cluster, by the cluster-proportional autoscaler. Omitted: none.'),
    clusterSize: deferred(() =>
      z
        .strictObject({
          pods: z.int().min(0).max(10_000_000).describe('Pods in the cluster.'),
          services: z.int().min(0).max(10_000_000).describe('Services in the cluster.'),
        })
        .meta({ id: 'ClusterSizeProps' }),
    )
      .optional()
      .describe('Raises the default memory to suit a large cluster. Omitted: enough for 31,000 pods and Services.'),
    clusterIP: ip
      .optional()
      .describe(
        'The address that kubelets give to pods. Omitted: from `cluster.serviceCidr` or `cluster.distribution`.',
      ),
    port: field.port
      .default(DNS_PORT)
      .describe("The port on which the pods serve DNS. Clients always ask the Service's port 53, which leads here."),
    service: z
      .strictObject({
        name: field.dnsLabel.optional().describe("Its name. Omitted: the distribution's, usually `kube-dns`."),
        type: z
          .enum(['ClusterIP', 'NodePort', 'LoadBalancer'])
          .default('ClusterIP')
          .describe('Types other than `ClusterIP` also serve outside clients.'),
        secondaryClusterIP: ip.optional().describe('The address in the other IP family. Omitted: any, if dual-stack.'),
        nodePort: field.port.optional().describe('The node port for port 53, on UDP and TCP. Omitted: any free one.'),
        externalIPs: z
          .array(ip)
          .min(1)
          .optional()
          .describe('More addresses that you route to the nodes. Omitted: none.'),
        externalTrafficPolicy: z
          .enum(['Cluster', 'Local'])
          .optional()
          .describe("`Local` keeps outside clients' addresses, but only nodes with a pod answer. Omitted: `Cluster`."),
        loadBalancerClass: field.labelKey
          .optional()
          .describe("Which provider serves it. Omitted: the cluster's default."),
        loadBalancerSourceRanges: z
          .array(cidr)
          .min(1)
          .optional()
          .describe('Who may send queries to it. Omitted: anyone.'),
        ...serviceShape,
      })
      .meta({ id: 'DnsServiceProps' })
      .prefault({})
      .describe('The DNS Service.'),
    selector: field.labels
      .refine((labels) => Object.keys(labels).length > 0, 'is empty, and would select every pod. Give a label.')
      .optional()
      .describe("The labels that select the pods. It cannot change on a live Deployment. Omitted: the distribution's."),
    containerName: field.dnsLabel.default('coredns').describe("Must match the live container's name in a takeover."),
    clusterRoleName: field
      .matching(/^[a-z0-9][\w.:-]{0,200}$/, 'is not the name of a ClusterRole.')
      .optional()
      .describe("For the ClusterRole and its binding. Omitted: the distribution's, usually `system:coredns`."),
    bundledDnsDisabled: z
      .boolean()
      .default(false)
      .describe('Says that the distribution no longer manages its own DNS, which hides that warning.'),
    ...corefileShape,
    corefile: z
      .union([field.text.min(1).max(200 * 1024), fileFromConfigMap])
      .optional()
      .describe(
        'A whole Corefile, used as it is, in place of the props that write one: its text, or the ConfigMap in which it stays. ' +
          'Omitted: written from those props.',
      ),
    k3sFiles: z
      .boolean()
      .optional()
      .describe(
        "Serve the nodes' names from k3s's `NodeHosts`, and import its ConfigMap `coredns-custom`. Omitted: do not, with a warning on k3s.",
      ),
    files: z
      .record(fileName, z.union([field.text, fileFromConfigMap]))
      .optional()
      .describe('More files beside the Corefile, in `/etc/coredns`: their text, or their ConfigMap. Omitted: none.'),
  })
  .meta({ id: 'CoreDnsProps' });

export type CoreDnsSettings = z.output<typeof coreDnsSchema>;
