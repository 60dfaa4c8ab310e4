// The fields that the check reads, by kind. A wrong type in one of them would otherwise be misread in silence.
import * as z from 'zod';
import { parseQuantity } from '../../kube/quantity';

const some = <T extends z.ZodRawShape>(fields: T) => z.object(fields).partial();

// Nearly every quantity in a snapshot is of the first form, which is much quicker to recognise.
const isQuantity = (value: unknown): boolean =>
  (typeof value === 'string' && /^\d{1,18}(?:m|[KMG]i)?$/.test(value)) || (parseQuantity(value) ?? -1n) >= 0n;

const text = z.string();
const count = z.int().min(0);
const labels = z.record(text, text);
const quantities = z.record(text, z.custom(isQuantity, 'is not a quantity. Write it like 100m, 0.5 or 128Mi.'));
const resources = some({ requests: quantities, limits: quantities });
const amount = z.custom(
  (value) => (typeof value === 'string' ? /^\d+%$/.test(value) : Number.isInteger(value) && Number(value) >= 0),
  'must be a whole number without quotes, or a percentage such as 25%.',
);

const requirements = (...operators: string[]) =>
  z.array(
    z
      .object({ key: text, operator: z.enum(['In', 'NotIn', ...operators]), values: z.array(text).optional() })
      .refine(
        ({ operator, values = [] }) =>
          operator.endsWith('Exists') || operator === 'DoesNotExist' || values[0] !== undefined,
        {
          message: 'has an operator that needs values. Add them, or use Exists.',
        },
      ),
  );
const selector = some({ matchLabels: labels, matchExpressions: requirements('Exists', 'DoesNotExist') });
const nodeTerm = some({
  matchExpressions: requirements('Exists', 'DoesNotExist', 'Gt', 'Lt'),
  matchFields: requirements(),
});
const podTerms = some({
  requiredDuringSchedulingIgnoredDuringExecution: z.array(
    some({
      labelSelector: selector,
      namespaceSelector: selector,
      namespaces: z.array(text),
      matchLabelKeys: z.array(text),
      mismatchLabelKeys: z.array(text),
    }).extend({ topologyKey: text }),
  ),
});

const EFFECTS = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'];
const tolerations = z.array(
  some({ key: text, value: text, operator: z.enum(['Exists', 'Equal', '']), effect: z.enum([...EFFECTS, '']) }).refine(
    ({ key, operator }) => !!key || operator === 'Exists',
    'has no key, which Kubernetes allows only with operator: Exists. Name the taint.',
  ),
);
const policy = z.enum(['Honor', 'Ignore']);
const securityContext = some({ capabilities: some({ add: z.array(text), drop: z.array(text) }) });
const container = some({
  resources,
  securityContext,
  restartPolicy: text,
  ports: z.array(
    some({ containerPort: count, hostPort: count, hostIP: text, protocol: z.enum(['TCP', 'UDP', 'SCTP', '']) }),
  ),
});

const podSpec = some({
  initContainers: z.array(container),
  affinity: some({
    nodeAffinity: some({
      requiredDuringSchedulingIgnoredDuringExecution: z.object({ nodeSelectorTerms: z.array(nodeTerm) }),
      preferredDuringSchedulingIgnoredDuringExecution: z.array(z.object({ weight: count, preference: nodeTerm })),
    }),
    podAffinity: podTerms,
    podAntiAffinity: podTerms,
  }),
  hostNetwork: z.boolean(),
  nodeName: text,
  nodeSelector: labels,
  overhead: quantities,
  priority: z.int(),
  priorityClassName: text,
  resourceClaims: z.array(some({})),
  resources,
  runtimeClassName: text,
  schedulerName: text,
  schedulingGates: z.array(some({})),
  securityContext,
  tolerations,
  topologySpreadConstraints: z.array(
    some({
      labelSelector: selector,
      matchLabelKeys: z.array(text),
      minDomains: count,
      nodeAffinityPolicy: policy,
      nodeTaintsPolicy: policy,
    }).extend({
      maxSkew: z.int().min(1),
      topologyKey: text,
      whenUnsatisfiable: z.enum(['DoNotSchedule', 'ScheduleAnyway']),
    }),
  ),
  volumes: z.array(some({})),
}).extend({ containers: z.array(container).min(1) });

const metadata = some({ namespace: text, labels, ownerReferences: z.array(z.object({ kind: text, name: text })) });
const template = z.object({ metadata: some({ labels }).optional(), spec: podSpec });
const strategy = (...types: string[]) =>
  some({
    type: z.enum(['RollingUpdate', ...types]),
    rollingUpdate: some({ maxSurge: amount, maxUnavailable: amount }),
  });
const controller = some({ replicas: count, selector }).extend({ template });
const job = some({ parallelism: count, completions: count, selector }).extend({ template });

const object = <T extends z.ZodRawShape>(fields: T) => z.object({ metadata, ...fields });

/** Keyed by API group and kind. */
export const SHAPES = new Map<string, z.ZodType>(
  Object.entries({
    '/Pod': object({ spec: podSpec }),
    '/PodTemplate': object({ template }),
    '/ReplicationController': object({ spec: controller.extend({ selector: labels.optional() }) }),
    'apps/Deployment': object({ spec: controller.extend({ strategy: strategy('Recreate').optional() }) }),
    'apps/DaemonSet': object({ spec: controller.extend({ updateStrategy: strategy('OnDelete').optional() }) }),
    'apps/ReplicaSet': object({ spec: controller }),
    'apps/StatefulSet': object({ spec: controller.extend({ volumeClaimTemplates: z.array(some({})).optional() }) }),
    'batch/Job': object({ spec: job }),
    'batch/CronJob': object({ spec: z.object({ jobTemplate: z.object({ spec: job }) }) }),
    '/Node': object({
      spec: some({
        unschedulable: z.boolean(),
        taints: z.array(z.object({ key: text, value: text.optional(), effect: z.enum(EFFECTS) })),
      }).optional(),
      status: some({ allocatable: quantities, capacity: quantities }).optional(),
    }),
    '/Namespace': object({}),
    '/Service': object({
      spec: some({
        type: z.enum(['ClusterIP', 'NodePort', 'LoadBalancer', 'ExternalName', '']),
        externalTrafficPolicy: z.enum(['Cluster', 'Local', '']),
        selector: labels,
        clusterIP: text,
        clusterIPs: z.array(text),
        ports: z.array(some({ port: count })),
      }).optional(),
    }),
    '/LimitRange': object({
      spec: some({
        limits: z.array(
          some({ type: text, max: quantities, min: quantities, default: quantities, defaultRequest: quantities }),
        ),
      }).optional(),
    }),
    '/ResourceQuota': object({ spec: some({ hard: quantities }).optional() }),
    'policy/PodDisruptionBudget': object({
      spec: some({ selector, minAvailable: amount, maxUnavailable: amount }).optional(),
    }),
    'autoscaling/HorizontalPodAutoscaler': object({ spec: some({ minReplicas: count }).optional() }),
    'scheduling.k8s.io/PriorityClass': object({ value: z.int(), globalDefault: z.boolean().optional() }),
    'node.k8s.io/RuntimeClass': object({
      overhead: some({ podFixed: quantities }).optional(),
      scheduling: some({ nodeSelector: labels, tolerations }).optional(),
    }),
  }),
);

/** Any other kind that holds a pod where a Deployment does. */
export const CUSTOM_WORKLOAD_SHAPE = object({ spec: z.object({ template }) });

export const OPTIONS_SHAPE = z.strictObject({ namespace: text, ignore: z.array(text), strict: z.boolean() }).partial();
