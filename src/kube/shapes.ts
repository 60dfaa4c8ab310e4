// The fields that we read in other people's objects, by kind. A wrong type in one would otherwise be misread in
// silence. Every other field passes untouched. Shapes are built on first use: without a patch, synth needs none.
import * as z from 'zod/mini';
import { valueAt } from './json';
import { groupAndKindOf } from './pod-spec';
import { parseQuantity } from './quantity';
import { once, remember } from './remember';
import type { KubeObject } from './types';

const having = z.looseObject;
const some = <T extends z.core.$ZodShape>(fields: T) => z.partial(having(fields));

// Nearly every quantity in a snapshot is of the first form, which is much quicker to recognise.
const isQuantity = (value: unknown): boolean =>
  (typeof value === 'string' && /^\d{1,18}(?:m|[KMG]i)?$/.test(value)) || (parseQuantity(value) ?? -1n) >= 0n;

const text = z.string();
const texts = z.array(text);
const flag = z.boolean();
const count = z.int().check(z.minimum(0));
const labels = z.record(text, text);
const named = having({ name: text });
/** Kubernetes adds to its lists of choices, so `readObject` can let another value pass. */
const choice = (...values: string[]) => z.pipe(text, z.enum(values));
const quantities = z.record(
  text,
  z.custom<string | number>(isQuantity, 'is not a quantity. Write it like 100m, 0.5 or 128Mi.'),
);
const resources = once(() => some({ requests: quantities, limits: quantities }));
const numberOrPercent = z.custom<string | number>(
  (value) => (typeof value === 'string' ? /^\d+%$/.test(value) : Number.isInteger(value) && Number(value) >= 0),
  'must be a whole number without quotes, or a percentage such as 25%.',
);

const requirements = (...operators: string[]) =>
  z.array(
    having({ key: text, operator: choice('In', 'NotIn', ...operators), values: z.optional(texts) }).check(
      z.refine(
        ({ operator, values = [] }) => !['In', 'NotIn', 'Gt', 'Lt'].includes(operator) || values.length > 0,
        'has an operator that needs values. Add them, or use Exists.',
      ),
    ),
  );
const selector = once(() => some({ matchLabels: labels, matchExpressions: requirements('Exists', 'DoesNotExist') }));
const nodeTerm = once(() =>
  some({
    matchExpressions: requirements('Exists', 'DoesNotExist', 'Gt', 'Lt'),
    matchFields: requirements(),
  }),
);
const nodeSelector = once(() => having({ nodeSelectorTerms: z.array(nodeTerm()) }));
const podTerm = once(() =>
  z.extend(
    some({
      labelSelector: selector(),
      namespaceSelector: selector(),
      namespaces: texts,
      matchLabelKeys: texts,
      mismatchLabelKeys: texts,
    }),
    { topologyKey: text },
  ),
);
const podAffinity = once(() =>
  some({
    requiredDuringSchedulingIgnoredDuringExecution: z.array(podTerm()),
    preferredDuringSchedulingIgnoredDuringExecution: z.array(having({ podAffinityTerm: podTerm() })),
  }),
);

export const TAINT_EFFECTS = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'];
const tolerations = once(() =>
  z.array(
    some({
      key: text,
      value: text,
      operator: choice('Exists', 'Equal', 'Gt', 'Lt', ''),
      effect: choice(...TAINT_EFFECTS, ''),
    }).check(
      z.refine(
        ({ key, operator }) => !!key || operator === 'Exists',
        'has no key, which Kubernetes allows only with operator: Exists. Name the taint.',
      ),
    ),
  ),
);
const securityContext = once(() => some({ capabilities: some({ add: texts, drop: texts }), sysctls: z.array(named) }));
const reference = once(() => some({ name: text, optional: flag }));
const container = once(() =>
  some({
    name: text,
    image: text,
    command: texts,
    args: texts,
    env: z.array(
      z.extend(
        some({ value: text, valueFrom: some({ configMapKeyRef: reference(), secretKeyRef: reference() }) }),
        named.shape,
      ),
    ),
    envFrom: z.array(some({ configMapRef: reference(), secretRef: reference() })),
    ports: z.array(
      some({ containerPort: count, hostPort: count, hostIP: text, protocol: choice('TCP', 'UDP', 'SCTP', '') }),
    ),
    resources: resources(),
    restartPolicy: text,
    securityContext: securityContext(),
    volumeMounts: z.array(having({ name: text, mountPath: text, subPath: z.optional(text) })),
  }),
);

export const fileSourceShape = once(() =>
  some({
    configMap: z.extend(reference(), { items: z.optional(z.array(having({ key: text, path: text }))) }),
    secret: z.extend(reference(), { secretName: z.optional(text) }),
    downwardAPI: some({ items: z.array(having({ path: text, fieldRef: z.optional(having({ fieldPath: text })) })) }),
  }),
);
const claimSpec = once(() =>
  some({
    accessModes: texts,
    resources: resources(),
    selector: selector(),
    storageClassName: text,
    volumeMode: text,
    volumeName: text,
  }),
);
const claimTemplate = once(() => some({ metadata: some({ name: text, annotations: labels }), spec: claimSpec() }));
const volume = once(() =>
  z.extend(
    some({
      ...fileSourceShape().shape,
      projected: some({ sources: z.array(fileSourceShape()) }),
      persistentVolumeClaim: having({ claimName: text }),
      ephemeral: some({ volumeClaimTemplate: claimTemplate() }),
    }),
    named.shape,
  ),
);

export const podSpecShape = once(() =>
  z.extend(
    some({
      initContainers: z.array(container()),
      affinity: some({
        nodeAffinity: some({
          requiredDuringSchedulingIgnoredDuringExecution: nodeSelector(),
          preferredDuringSchedulingIgnoredDuringExecution: z.array(having({ weight: count, preference: nodeTerm() })),
        }),
        podAffinity: podAffinity(),
        podAntiAffinity: podAffinity(),
      }),
      hostNetwork: flag,
      imagePullSecrets: z.array(some({ name: text })),
      nodeName: text,
      nodeSelector: labels,
      overhead: quantities,
      priority: z.int(),
      priorityClassName: text,
      resourceClaims: z.array(some({})),
      resources: resources(),
      runtimeClassName: text,
      schedulerName: text,
      schedulingGates: z.array(some({})),
      securityContext: securityContext(),
      serviceAccountName: text,
      tolerations: tolerations(),
      topologySpreadConstraints: z.array(
        z.extend(
          some({
            labelSelector: selector(),
            matchLabelKeys: texts,
            minDomains: count,
            nodeAffinityPolicy: choice('Honor', 'Ignore'),
            nodeTaintsPolicy: choice('Honor', 'Ignore'),
          }),
          {
            maxSkew: z.int().check(z.minimum(1)),
            topologyKey: text,
            whenUnsatisfiable: choice('DoNotSchedule', 'ScheduleAnyway'),
          },
        ),
      ),
      volumes: z.array(volume()),
    }),
    { containers: z.array(container()).check(z.minLength(1)) },
  ),
);

const metadata = once(() =>
  some({
    name: text,
    namespace: text,
    labels,
    annotations: labels,
    ownerReferences: z.array(having({ kind: text, name: text, controller: z.optional(flag) })),
  }),
);
const template = once(() => having({ metadata: z.optional(metadata()), spec: podSpecShape() }));
const strategy = (...types: string[]) =>
  z.optional(
    some({
      type: choice('RollingUpdate', ...types),
      rollingUpdate: some({ maxSurge: numberOrPercent, maxUnavailable: numberOrPercent }),
    }),
  );
const controller = once(() => z.extend(some({ replicas: count, selector: selector() }), { template: template() }));
const job = once(() =>
  z.extend(some({ parallelism: count, completions: count, selector: selector() }), { template: template() }),
);
const object = <T extends z.core.$ZodShape>(fields: T) => z.extend(some(fields), { metadata: metadata() });
const withSpec = <T extends z.ZodMiniType>(spec: T) => having({ metadata: metadata(), spec });
const policyRules = once(() => z.array(z.extend(some({ apiGroups: texts, resources: texts }), { verbs: texts })));
const binding = once(() => z.extend(object({ subjects: z.array(named) }), { roleRef: named }));

/** Keyed by API group and kind, because other groups reuse names such as Service. */
export const SHAPES = {
  '/Pod': () => withSpec(podSpecShape()),
  '/PodTemplate': () => having({ metadata: metadata(), template: template() }),
  '/ReplicationController': () => withSpec(z.extend(controller(), { selector: z.optional(labels) })),
  'apps/Deployment': () => withSpec(z.extend(controller(), { strategy: strategy('Recreate') })),
  'apps/DaemonSet': () => withSpec(z.extend(controller(), { updateStrategy: strategy('OnDelete') })),
  'apps/ReplicaSet': () => withSpec(controller()),
  'apps/StatefulSet': () =>
    withSpec(
      z.extend(controller(), {
        volumeClaimTemplates: z.optional(z.array(claimTemplate())),
        ordinals: z.optional(some({ start: count })),
      }),
    ),
  'batch/Job': () => withSpec(job()),
  'batch/CronJob': () => withSpec(having({ jobTemplate: having({ spec: job() }) })),
  '/Node': () =>
    object({
      spec: some({
        unschedulable: flag,
        taints: z.array(having({ key: text, value: z.optional(text), effect: choice(...TAINT_EFFECTS) })),
      }),
      status: some({ allocatable: quantities, capacity: quantities }),
    }),
  '/Namespace': () => object({}),
  '/ServiceAccount': () => object({}),
  '/ConfigMap': () => object({ data: labels, binaryData: labels }),
  '/Service': () =>
    object({
      spec: some({
        type: choice('ClusterIP', 'NodePort', 'LoadBalancer', 'ExternalName', ''),
        externalTrafficPolicy: choice('Cluster', 'Local', ''),
        loadBalancerClass: text,
        trafficDistribution: text,
        selector: labels,
        clusterIP: text,
        clusterIPs: texts,
        ports: z.array(having({ port: count, protocol: z.optional(text) })),
      }),
    }),
  '/LimitRange': () =>
    object({
      spec: some({
        limits: z.array(
          some({ type: text, max: quantities, min: quantities, default: quantities, defaultRequest: quantities }),
        ),
      }),
    }),
  '/ResourceQuota': () =>
    object({
      spec: some({
        hard: quantities,
        scopes: texts,
        scopeSelector: some({
          matchExpressions: z.array(having({ scopeName: text, operator: text, values: z.optional(texts) })),
        }),
      }),
      status: some({ used: quantities }),
    }),
  '/PersistentVolumeClaim': () => object({ spec: claimSpec() }),
  '/PersistentVolume': () =>
    object({
      spec: some({
        accessModes: texts,
        capacity: quantities,
        claimRef: some({ namespace: text, name: text, uid: text }),
        nodeAffinity: some({ required: nodeSelector() }),
        storageClassName: text,
        volumeMode: text,
      }),
    }),
  'storage.k8s.io/StorageClass': () =>
    object({
      provisioner: text,
      volumeBindingMode: text,
      allowedTopologies: z.array(some({ matchLabelExpressions: z.array(having({ key: text, values: texts })) })),
    }),
  'policy/PodDisruptionBudget': () =>
    object({
      spec: some({ selector: selector(), minAvailable: numberOrPercent, maxUnavailable: numberOrPercent }),
    }),
  'autoscaling/HorizontalPodAutoscaler': () =>
    object({
      spec: some({
        scaleTargetRef: having({ kind: text, name: text }),
        minReplicas: count,
        maxReplicas: count,
        targetCPUUtilizationPercentage: count,
        metrics: z.array(
          some({ resource: having({ name: text, target: z.optional(some({ averageUtilization: count })) }) }),
        ),
      }),
    }),
  'networking.k8s.io/NetworkPolicy': () => object({}),
  'rbac.authorization.k8s.io/Role': () => object({ rules: policyRules() }),
  'rbac.authorization.k8s.io/ClusterRole': () => object({ rules: policyRules() }),
  'rbac.authorization.k8s.io/RoleBinding': binding,
  'rbac.authorization.k8s.io/ClusterRoleBinding': binding,
  'scheduling.k8s.io/PriorityClass': () => z.extend(object({ globalDefault: flag }), { value: z.int() }),
  'node.k8s.io/RuntimeClass': () =>
    object({
      overhead: some({ podFixed: quantities }),
      scheduling: some({ nodeSelector: labels, tolerations: tolerations() }),
    }),
};

export type KnownKind = keyof typeof SHAPES;
/** An object that `readObject` has found no problem in. */
export type ObjectOf<K extends KnownKind> = KubeObject & z.output<ReturnType<(typeof SHAPES)[K]>>;

const shapeOfKind = remember((kind) => SHAPES[kind as KnownKind]());
const customWorkload = once(() => withSpec(having({ template: template() })));
const anyObject = once(() => object({}));

/** Whether an object of a kind that we do not know holds a pod where a Deployment does. */
export const isCustomWorkload = (it: KubeObject): boolean =>
  !(groupAndKindOf(it) in SHAPES) && Array.isArray(valueAt(it, ['spec', 'template', 'spec', 'containers']));

export function shapeOf(it: KubeObject): z.ZodMiniType {
  const kind = groupAndKindOf(it);
  if (kind in SHAPES) return shapeOfKind(kind);
  return isCustomWorkload(it) ? customWorkload() : anyObject();
}
