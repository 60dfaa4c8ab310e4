import { type Path, valueAt } from '../../kube/json';
import type { Manifest } from '../../kube/manifests';
import { mapTogether } from '../../kube/problems';
import type { KubeObject, Labels } from '../../kube/types';
import { groupBy } from '../collections';
import { groupAndKindOf, validated } from './validate';

/** A manifest to check. */
export interface Input extends Manifest {
  /** Set when it was rendered from a config file: its add-on's key there, and the way to that file's lines. */
  config?: { path: Path; lineAt(path: Path): number };
}

export interface Entry extends Input {
  /** Empty for a kind that has none. */
  namespace: string;
  isLive: boolean;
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
export class Shelf {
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
  readonly input: Shelf;
  readonly live: Shelf;
  private readonly merged = new Map<string, Map<string, Entry[]>>();
  private readonly namespaces = new Map<string, Labels>();

  constructor(manifests: readonly Input[], snapshot: readonly Manifest[], defaultNamespace: string) {
    const entries = mapTogether([...manifests, ...snapshot], (manifest, index): Entry => {
      const { object, file, lineAt, config } = validated<Input>(manifest);
      const { kind, metadata } = object;
      const isLive = index >= manifests.length;
      const namespace = CLUSTER_SCOPED.has(kind) ? '' : metadata.namespace || (isLive ? 'default' : defaultNamespace);
      return { object, file, lineAt, config, namespace, isLive };
    });
    this.input = new Shelf(entries.slice(0, manifests.length));
    this.live = new Shelf(entries.slice(manifests.length));
    for (const { object } of [...this.live.all('/Namespace'), ...this.input.all('/Namespace')]) {
      const { name, labels } = object.metadata;
      this.namespaces.set(name, { ...this.namespaces.get(name), ...labels, [NAMESPACE_NAME_LABEL]: name });
    }
  }

  liveTwinOf({ object, namespace }: { object: KubeObject; namespace: string }): Entry | undefined {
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
