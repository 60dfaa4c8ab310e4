import * as z from 'zod';
import { isRecord } from '../kube/json';
import type { Manifest } from '../kube/manifests';
import { apiGroupOf, podTemplatePath } from '../kube/pod-spec';
import { InputError, mapTogether } from '../kube/problems';
import type { KubeObject } from '../kube/types';
import { toProblems, wordIssue } from '../schema/explain';
import { findShapeProblems } from '../schema/object-shape';

const text = z.string();
const words = z.array(text).optional();
const texts = z.record(text, text).optional();
const map = <T extends z.ZodRawShape>(shape: T) => z.looseObject(shape).optional();
const list = <T extends z.ZodRawShape>(shape: T) => z.array(z.looseObject(shape)).optional();
const withSpec = <T extends z.ZodRawShape>(shape: T) => z.looseObject({ spec: z.looseObject(shape) });

const selector = map({ matchLabels: texts, matchExpressions: list({ key: text, operator: text, values: words }) });
const podTerm = { labelSelector: selector };
const fileSource = {
  configMap: map({ name: text, items: list({ key: text, path: text }) }),
  downwardAPI: map({ items: list({ path: text, fieldRef: map({ fieldPath: text }) }) }),
};
const workload = withSpec({
  replicas: z.int().optional(),
  selector: selector.unwrap(),
  template: withSpec({
    containers: list({ image: text, command: words, volumeMounts: list({ subPath: text.optional() }) }),
    serviceAccountName: text.optional(),
    imagePullSecrets: list({ name: text }),
    volumes: list({ ...fileSource, projected: map({ sources: list(fileSource) }) }),
    affinity: map({
      nodeAffinity: map({ preferredDuringSchedulingIgnoredDuringExecution: list({}) }),
      podAntiAffinity: map({
        preferredDuringSchedulingIgnoredDuringExecution: list({ podAffinityTerm: z.looseObject(podTerm) }),
      }),
    }),
  }),
});
const metric = map({ name: text, target: map({ averageUtilization: z.int().optional() }) });
const role = z.looseObject({ rules: list({ apiGroups: words, resources: words, verbs: z.array(text) }) });
const binding = z.looseObject({ roleRef: z.looseObject({ name: text }), subjects: list({ name: text }) });

/** The fields that `init` reads, beyond those that `findShapeProblems` covers. */
const SHAPES = {
  Node: z.looseObject({ spec: map({ taints: list({ key: text, value: text.optional(), effect: text }) }) }),
  Deployment: workload,
  DaemonSet: workload,
  Service: withSpec({
    type: text.optional(),
    clusterIP: text.optional(),
    clusterIPs: words,
    trafficDistribution: text.optional(),
    selector: texts,
    ports: list({ port: z.int() }),
  }),
  ConfigMap: z.looseObject({ data: texts, binaryData: texts }),
  ServiceAccount: z.looseObject({}),
  NetworkPolicy: z.looseObject({}),
  PodDisruptionBudget: withSpec({ selector }),
  HorizontalPodAutoscaler: withSpec({
    scaleTargetRef: z.looseObject({ kind: text, name: text }),
    minReplicas: z.int().optional(),
    maxReplicas: z.int(),
    targetCPUUtilizationPercentage: z.int().optional(),
    metrics: list({ resource: metric }),
  }),
  ClusterRole: role,
  ClusterRoleBinding: binding,
  Role: role,
  RoleBinding: binding,
  IngressClass: z.looseObject({ spec: map({ controller: text.optional() }) }),
  GatewayClass: withSpec({ controllerName: text }),
  PersistentVolumeClaim: withSpec({ accessModes: words, storageClassName: text.optional() }),
};

export type Kind = keyof typeof SHAPES;
export type Live<K extends Kind> = KubeObject & z.output<(typeof SHAPES)[K]>;
export type FileSource = z.output<z.ZodObject<typeof fileSource>>;

const isClusterWide = (kind: string): boolean => /^(?:Node|Namespace|ClusterRole.*|.*Class)$/.test(kind);
// Other API groups have kinds called Service or NetworkPolicy too.
const isBuiltIn = ({ apiVersion }: KubeObject): boolean => /^\w*$|\.k8s\.io$/.test(apiGroupOf(apiVersion));

export const isKnownKind = (kind: string): kind is Kind => Object.hasOwn(SHAPES, kind);
export const namespaceOf = ({ metadata }: KubeObject): string => metadata.namespace ?? '';
export const titleOf = ({ kind, metadata }: KubeObject): string => `${kind} ${metadata.name}`;

/** The API server takes null for an absent field, and so do we. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, child]) => (child === null ? [] : [[key, withoutNulls(child)]])),
  );
}

function checked({ object: given, file, lineAt }: Manifest): KubeObject {
  const object = withoutNulls(given) as KubeObject;
  const shape: z.ZodType = SHAPES[object.kind as Kind];
  const own = toProblems(shape.safeParse(object, { error: wordIssue, reportInput: true }).error?.issues ?? []);
  const problems = own.length > 0 ? own : findShapeProblems(object, podTemplatePath(object));
  if (problems.length === 0) return object;
  throw new InputError(
    problems.map(({ id, path, message }) => ({
      id,
      file,
      line: lineAt?.(path),
      path,
      message: `in ${titleOf(object)}, ${message}`,
    })),
  );
}

/** A cluster's objects. Each is checked only when it is asked for, so that an odd bystander stops nothing. */
export class Snapshot {
  private readonly manifests: Manifest[];

  /** @param defaultNamespace For objects that name none, as in a chart's output. */
  constructor(
    manifests: readonly Manifest[],
    private readonly defaultNamespace: string,
  ) {
    const byIdentity = new Map<string, Manifest>();
    for (const manifest of manifests) {
      const { apiVersion, kind, metadata } = manifest.object;
      const namespace = isClusterWide(kind) ? undefined : (metadata.namespace ?? defaultNamespace);
      const object = { ...manifest.object, metadata: { ...metadata, namespace } };
      // Snapshots that overlap hold an object twice.
      byIdentity.set([apiGroupOf(apiVersion), kind, namespace, metadata.name].join('/'), { ...manifest, object });
    }
    this.manifests = [...byIdentity.values()];
  }

  /** Every object, custom resources too. Nothing but their kinds and names has been checked. */
  get objects(): KubeObject[] {
    return this.manifests.map(({ object }) => object);
  }

  where<K extends Kind>(kind: K, test: (object: KubeObject) => boolean = () => true): Live<K>[] {
    const found = this.manifests.filter(({ object }) => object.kind === kind && isBuiltIn(object) && test(object));
    return mapTogether(found, checked) as Live<K>[];
  }

  inNamespace<K extends Kind>(kind: K, namespace: string): Live<K>[] {
    return this.where(kind, (it) => namespaceOf(it) === namespace);
  }

  named<K extends Kind>(kind: K, name: string, namespace = this.defaultNamespace): Live<K> | undefined {
    return this.where(
      kind,
      (it) => it.metadata.name === name && (isClusterWide(kind) || namespaceOf(it) === namespace),
    )[0];
  }
}
