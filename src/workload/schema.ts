import * as z from 'zod';
import { clusterSchema } from '../placement/cluster';
import { placementSchema } from '../placement/schema';
import { deferred } from '../schema/deferred';
import * as field from '../schema/fields';
import { envVar, volume, volumeMount } from './kubernetes-schemas';

const amounts = deferred(() =>
  z
    .strictObject({
      cpu: field.quantity.optional().describe('Cores, such as `250m` or `1`.'),
      memory: field.quantity.optional().describe('Bytes, such as `256Mi`.'),
      'ephemeral-storage': field.quantity.optional().describe('Bytes of local disk, such as `1Gi`.'),
    })
    .meta({ id: 'ResourceAmounts' }),
);

export const resourcesSchema = deferred(() =>
  z
    .strictObject({
      requests: amounts
        .optional()
        .describe("What is reserved. Omitted: the add-on's default, or the limit if guaranteed."),
      limits: amounts
        .optional()
        .describe('The cap. Omitted: as much memory as is reserved, and CPU too if guaranteed.'),
      defaultMemoryLimit: z
        .boolean()
        .optional()
        .describe('`false` gives a burstable container no memory limit, unless `limits` has one. Omitted: `true`.'),
      qos: z
        .enum(['guaranteed', 'burstable'])
        .optional()
        .describe(
          '`guaranteed` makes requests equal limits. `burstable` caps only memory. ' +
            'Omitted: `guaranteed` with `allow`, `prefer` or `require`, and otherwise `burstable`.',
        ),
    })
    .meta({ id: 'ResourcesProps' }),
);

const pointer = field.matching(/^(?:\/.*)+$/, 'is not a JSON pointer. Write one such as /spec/minReadySeconds.');

const patchOperation = deferred(() =>
  z
    .strictObject({
      op: z.enum(['add', 'remove', 'replace', 'move', 'copy', 'test']).describe('The JSON Patch operation.'),
      path: pointer.describe('A JSON pointer into the object. `~1` stands for `/`, and a last `-` appends to a list.'),
      from: pointer.optional().describe('The source, for `move` and `copy`.'),
      value: z.unknown().optional().describe('The value, for `add`, `replace` and `test`.'),
    })
    .meta({ id: 'PatchOperation' }),
);

/** Short enough for every name derived from it, such as `<name>-default-backend`, to be a label value. */
export const addonName = field.matching(
  /^[a-z](?:[-a-z0-9]{0,43}[a-z0-9])?$/,
  'is not a valid name. Start with a letter, and use up to 45 lower-case letters, digits and inner hyphens.',
);

/** The props of every add-on, apart from those whose default differs between them. */
export const commonShape = {
  cluster: clusterSchema.prefault({}).describe('The cluster that the objects are for.'),
  placement: placementSchema.prefault({}).describe('Where the pods run. Omitted: on any untainted Linux node.'),
  createNamespace: z
    .boolean()
    .optional()
    .describe(
      'Also generate the Namespace, labelled with the Pod Security level that the pods need. ' +
        'Omitted: only for a default namespace that is not built into Kubernetes.',
    ),
  imagePullSecrets: z
    .array(field.objectName)
    .optional()
    .describe("Secrets in the add-on's namespace for pulling its images. Omitted: none."),
  serviceAccount: z
    .strictObject({
      name: field.objectName.optional().describe("Its name. Omitted: the add-on's own."),
      create: z.boolean().default(true).describe('`false` uses an existing one. It still gets the RBAC bindings.'),
      annotations: field.annotations.optional().describe('For the account alone. Omitted: none.'),
    })
    .meta({ id: 'ServiceAccountProps' })
    .prefault({})
    .describe('The account that the pods run as.'),
  labels: field.labels.optional().describe('For every object and pod, but never for a selector. Omitted: only ours.'),
  annotations: field.annotations.optional().describe('For every object. Omitted: none.'),
  podAnnotations: field.annotations.optional().describe('For every pod. Omitted: none.'),
  failoverSeconds: field.seconds
    .default(30)
    .describe(
      "How long a Deployment's pod stays on a node that is marked not ready before it is replaced. Kubernetes' own is 300.",
    ),
  patch: z
    .record(z.string(), z.array(patchOperation))
    .optional()
    .describe(
      "JSON Patch operations by the object's key (its role), such as `workload`. They run last. Omitted: none.",
    ),
};

export const serviceShape = {
  labels: field.labels.optional().describe('For the Service alone. Omitted: none.'),
  annotations: field.annotations.optional().describe('For the Service alone. Omitted: none.'),
  ipFamilies: z
    .array(z.enum(['IPv4', 'IPv6']))
    .min(1)
    .refine((families) => new Set(families).size === families.length, 'names a family twice. Name each once.')
    .optional()
    .describe("The primary family first. Two make the Service dual-stack. Omitted: the cluster's primary family."),
  trafficDistribution: z
    .enum(['PreferSameZone', 'PreferSameNode'])
    .optional()
    .describe('Favour nearby pods. Needs Kubernetes 1.31, or 1.34 for `PreferSameNode`. Omitted: all pods alike.'),
};

const percent = z.int().min(1).max(1000);

/** The props of add-ons that serve traffic. */
export const serverShape = {
  kind: z
    .enum(['Deployment', 'DaemonSet'])
    .default('Deployment')
    .describe('`DaemonSet` runs one pod on every node that the placement allows.'),
  replicas: field.count
    .optional()
    .describe('A fixed number of pods. Omitted: 2, or 1 where only one can run, unless something else scales them.'),
  hpa: deferred(() =>
    z
      .strictObject({
        minReplicas: field.count.min(1).default(2).describe('The fewest pods.'),
        maxReplicas: field.count.min(1).describe('The most pods.'),
        cpuPercent: percent.default(70).describe('The target use, as a share of the CPU request.'),
        memoryPercent: percent
          .optional()
          .describe('The target use, as a share of the memory request. Omitted: ignored.'),
      })
      .meta({ id: 'HpaProps' }),
  )
    .optional()
    .describe('Scale by load with a HorizontalPodAutoscaler, which needs metrics-server. Omitted: none.'),
  drainSeconds: field.seconds
    .min(1)
    .default(10)
    .describe('How long a stopping pod keeps serving while traffic moves away. The grace period follows from it.'),
  serviceMonitor: field
    .switchable(
      deferred(() =>
        z
          .strictObject({
            labels: field.labels.optional().describe('The labels by which your Prometheus selects it. Omitted: none.'),
            intervalSeconds: field.seconds
              .min(1)
              .optional()
              .describe("How often metrics are read. Omitted: Prometheus' own interval."),
          })
          .meta({ id: 'ServiceMonitorProps' }),
      ),
    )
    .optional()
    .describe("A ServiceMonitor, which needs the Prometheus Operator's CRD. Omitted: none."),
  networkPolicy: field
    .switchable(
      deferred(() =>
        z
          .strictObject({
            metricsNamespaces: z
              .array(field.dnsLabel)
              .min(1)
              .optional()
              .describe('The namespaces that may read metrics. Omitted: all of them.'),
          })
          .meta({ id: 'NetworkPolicyProps' }),
      ),
    )
    .optional()
    .describe('A NetworkPolicy that admits anyone to the serving and probe ports, and limits the rest. Omitted: none.'),
  env: z
    .array(envVar)
    .optional()
    .describe('More environment variables. Each replaces ours of the same name. Omitted: none.'),
  volumes: z.array(volume).optional().describe('More volumes for the pod. Omitted: none.'),
  volumeMounts: z.array(volumeMount).optional().describe('Where the server sees those volumes. Omitted: none.'),
};

export type Resources = z.output<typeof resourcesSchema>;
export type CommonProps = z.output<z.ZodObject<typeof commonShape>> & { namespace?: string };
export type ServerProps = CommonProps & z.output<z.ZodObject<typeof serverShape>>;
export type ServiceProps = z.output<z.ZodObject<typeof serviceShape>>;
