import { type Path, valueAt } from '../../kube/json';
import type { Manifest } from '../../kube/manifests';
import { groupAndKindOf } from '../../kube/pod-spec';
import { mapTogether } from '../../kube/problems';
import type { KubeObject, Labels } from '../../kube/types';
import { groupBy } from '../collections';
import { validated } from './validate';

/** How to mend one of our own add-ons: "Set coreDns.`key` `how`." */
export type Setting = readonly [key: string, how: string];

/** A manifest to check. */
export interface Input extends Manifest {
  /** Set on the objects of our own add-ons. Gives the remedy and the place in terms of their config, where it can. */
  inConfig?(setting: Setting | undefined): { remedy?: string; file?: string; line?: number };
}

export interface Entry extends Input {
  /** Empty for a kind that has none. */
  namespace: string;
  isLive: boolean;
  hasNewerValues: boolean;
}

export const NAMESPACE_NAME_LABEL = 'kubernetes.io/metadata.name';
const CLUSTER_SCOPED = new Set(['Node', 'Namespace', 'PriorityClass', 'RuntimeClass']);

/** A field whose type `validated` has checked. */
export function fieldOf<T>({ object }: Manifest, ...path: Path): T | undefined {
  return valueAt(object, path) as T | undefined;
}

export function titleOf({ object, namespace }: Entry): string {
  return `${object.kind} ${namespace && `${namespace}/`}${object.metadata.name}`;
}

/** Objects by API group and kind, such as `apps/Deployment`. Of two with one name the later counts, as in kubectl. */
export class ObjectSet {
  readonly repeated: Entry[] = [];
  private readonly kinds = new Map<string, Map<string | symbol, Entry>>();
  private readonly inOrder = new Set<Entry>();

  constructor(entries: readonly Entry[]) {
    for (const entry of entries) {
      const kind = groupAndKindOf(entry.object);
      const named = this.kinds.get(kind) ?? new Map<string | symbol, Entry>();
      const { name, generateName } = entry.object.metadata;
      const key = name === generateName ? Symbol() : `${entry.namespace}/${name}`;
      const earlier = named.get(key);
      if (earlier && this.inOrder.delete(earlier)) this.repeated.push(entry);
      this.kinds.set(kind, named.set(key, entry));
      this.inOrder.add(entry);
    }
  }

  all(kind?: string): Entry[] {
    return [...(kind === undefined ? this.inOrder : (this.kinds.get(kind)?.values() ?? []))];
  }

  has(kind: string): boolean {
    return this.kinds.has(kind);
  }

  find(kind: string, namespace: string, name: string): Entry | undefined {
    return this.kinds.get(kind)?.get(`${namespace}/${name}`);
  }
}

/** The manifests, the snapshot, and the cluster as it will be once they are applied. */
export class Inventory {
  readonly input: ObjectSet;
  readonly live: ObjectSet;
  private readonly merged = new Map<string, Map<string, Entry[]>>();
  private readonly namespaces = new Map<string, Labels>();

  constructor(manifests: readonly Input[], snapshot: readonly Manifest[], defaultNamespace: string) {
    const entries = mapTogether<Input, Entry>([...manifests, ...snapshot], (manifest, index) => {
      const { file, lineAt, inConfig } = manifest;
      const isLive = index >= manifests.length;
      const { object, hasNewerValues } = validated(manifest, isLive);
      const { kind, metadata } = object;
      const namespace = CLUSTER_SCOPED.has(kind) ? '' : metadata.namespace || (isLive ? 'default' : defaultNamespace);
      return { object, file, lineAt, inConfig, namespace, isLive, hasNewerValues };
    });
    this.input = new ObjectSet(entries.slice(0, manifests.length));
    this.live = new ObjectSet(entries.slice(manifests.length));
    for (const { object } of [...this.live.all('/Namespace'), ...this.input.all('/Namespace')]) {
      const { name, labels } = object.metadata;
      this.namespaces.set(name, { ...this.namespaces.get(name), ...labels, [NAMESPACE_NAME_LABEL]: name });
    }
  }

  liveVersionOf({ object, namespace }: { object: KubeObject; namespace: string }): Entry | undefined {
    return this.live.find(groupAndKindOf(object), namespace, object.metadata.name);
  }

  /** The objects of a kind after the apply. */
  applied(kind: string): Entry[] {
    const kept = this.live.all(kind).filter((it) => !this.input.find(kind, it.namespace, it.object.metadata.name));
    return [...this.input.all(kind), ...kept];
  }

  appliedIn(kind: string, namespace: string): Entry[] {
    let byNamespace = this.merged.get(kind);
    if (!byNamespace) this.merged.set(kind, (byNamespace = groupBy(this.applied(kind), (it) => it.namespace)));
    return byNamespace.get(namespace) ?? [];
  }

  findApplied(kind: string, namespace: string, name: string): Entry | undefined {
    return this.input.find(kind, namespace, name) ?? this.live.find(kind, namespace, name);
  }

  /** Undefined where neither the manifests nor the snapshot hold the Namespace. */
  namespaceLabels(name: string): Labels | undefined {
    return this.namespaces.get(name);
  }
}
