import * as z from 'zod/mini';
import { withoutNulls } from '../kube/json';
import { apiGroupOf } from '../kube/pod-spec';
import { mapTogether, throwIfAny } from '../kube/problems';
import { fileSourceShape, type KnownKind, type ObjectOf } from '../kube/shapes';
import type { KubeObject } from '../kube/types';
import type { Manifest } from '../manifests/objects';
import { readObject, readShape } from '../schema/kube-object';

const having = z.looseObject;
const text = z.string();
const fileSource = z.extend(fileSourceShape(), {
  configMap: z.optional(z.required(fileSourceShape().shape.configMap.def.innerType, { name: true })),
});
const volume = z.extend(fileSource, {
  name: text,
  projected: z.optional(having({ sources: z.optional(z.array(fileSource)) })),
});
const template = having({ metadata: having({}), spec: having({ volumes: z.optional(z.array(volume)) }) });
const workload = having({ spec: having({ selector: having({}), template }) });
const anything = having({});

/** The kinds that `init` reads, and what it needs of each beyond the shapes in `kube/shapes`. */
const NEEDED = {
  Deployment: workload,
  DaemonSet: workload,
  Service: having({ spec: anything }),
  PodDisruptionBudget: having({ spec: anything }),
  PersistentVolumeClaim: having({ spec: anything }),
  HorizontalPodAutoscaler: having({ spec: having({ scaleTargetRef: anything, maxReplicas: z.int() }) }),
  IngressClass: having({ spec: z.optional(z.looseObject({ controller: z.optional(text) })) }),
  GatewayClass: having({ spec: z.looseObject({ controllerName: text }) }),
  Node: anything,
  ConfigMap: anything,
  ServiceAccount: anything,
  NetworkPolicy: anything,
  ClusterRole: anything,
  ClusterRoleBinding: anything,
  Role: anything,
  RoleBinding: anything,
};

export type Kind = keyof typeof NEEDED;
type Shaped<K extends string> = [K] extends [never] ? KubeObject : ObjectOf<K & KnownKind>;
export type Live<K extends Kind> = z.output<(typeof NEEDED)[K]> & Shaped<Extract<KnownKind, `${string}/${K}`>>;
export type FileSource = z.output<typeof fileSource>;

const isClusterWide = (kind: string): boolean => /^(?:Node|Namespace|ClusterRole.*|.*Class)$/.test(kind);
// Other API groups have kinds called Service or NetworkPolicy too.
const isBuiltIn = ({ apiVersion }: KubeObject): boolean => /^\w*$|\.k8s\.io$/.test(apiGroupOf(apiVersion));

export const isKnownKind = (kind: string): kind is Kind => Object.hasOwn(NEEDED, kind);
export const namespaceOf = ({ metadata }: KubeObject): string => metadata.namespace ?? '';
export const titleOf = ({ kind, metadata }: KubeObject): string => `${kind} ${metadata.name}`;

function checked({ object: given, file, lineAt }: Manifest): KubeObject {
  const object = withoutNulls(given) as KubeObject;
  const { problems } = readObject(object);
  const found = problems.length > 0 ? problems : readShape(object, NEEDED[object.kind as Kind]).problems;
  throwIfAny(
    found.map((it) => ({ ...it, file, line: lineAt?.(it.path), message: `in ${titleOf(object)}, ${it.message}` })),
  );
  return object;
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
