import { type Path, valueAt } from '../../kube/json';
import type { ObjectOf } from '../../kube/shapes';
import { fieldOf, type Inventory } from './inventory';
import type { Workload } from './workloads';

export const CLAIM = '/PersistentVolumeClaim';

export type ClaimSpec = NonNullable<ObjectOf<typeof CLAIM>['spec']>;

export interface ClaimObject {
  metadata?: { name?: string; annotations?: Record<string, string>; deletionTimestamp?: unknown };
  spec?: ClaimSpec;
}

/** One of a pod's PersistentVolumeClaims. */
export interface Claim {
  name: string;
  namespace: string;
  /** Where the workload names it. */
  path: Path;
  /** Undefined if neither the manifests nor the snapshot hold it. */
  object?: ClaimObject;
  /** Whether each pod will get a new claim like this one. */
  isTemplate: boolean;
}

/** Those of a workload's pods that have the same claims. */
export interface ClaimGroup {
  replicas: Workload['replicas'];
  claims: Claim[];
  /** How many of a StatefulSet's pods start before the first of these. */
  position: number;
}

/** A claim's volume, once it has one, is known only to its live version. */
export function findClaim(inventory: Inventory, namespace: string, name: string): ClaimObject | undefined {
  return (inventory.live.find(CLAIM, namespace, name) ?? inventory.input.find(CLAIM, namespace, name))?.object;
}

export function claimGroupsOf({ entry, written, path, replicas }: Workload, inventory: Inventory): ClaimGroup[] {
  const { namespace, object } = entry;
  const templates =
    object.kind === 'StatefulSet' ? (fieldOf<ClaimObject[]>(entry, 'spec', 'volumeClaimTemplates') ?? []) : [];
  const shared = (written.volumes ?? []).flatMap((volume, index): Claim[] => {
    const place = { namespace, path: [...path, 'volumes', index] };
    const template = valueAt(volume, ['ephemeral', 'volumeClaimTemplate']) as ClaimObject | undefined;
    if (template) return [{ ...place, name: volume.name, object: template, isTemplate: true }];
    const name = valueAt(volume, ['persistentVolumeClaim', 'claimName']) as string | undefined;
    if (!name || templates.some(({ metadata }) => metadata?.name === volume.name)) return [];
    return [{ ...place, name, object: findClaim(inventory, namespace, name), isTemplate: false }];
  });
  if (templates.length === 0 || typeof replicas !== 'number') return [{ replicas, claims: shared, position: 0 }];

  // A StatefulSet's pod keeps the claims that it had, so only those without any are alike.
  const start = fieldOf<number>(entry, 'spec', 'ordinals', 'start') ?? 0;
  const prefixes = templates.map(({ metadata }) => `${metadata?.name}-${object.metadata.name}-`);
  const existing = new Set<number>();
  for (const { object: claim } of inventory.appliedIn(CLAIM, namespace)) {
    const ordinal = prefixes.find((it) => claim.metadata.name.startsWith(it))?.length;
    const position = ordinal === undefined ? NaN : Number(claim.metadata.name.slice(ordinal)) - start;
    if (position >= 0 && position < replicas) existing.add(position);
  }
  const groupAt = (position: number, count: number): ClaimGroup => ({
    position,
    replicas: count,
    claims: shared.concat(
      templates.map((template, index) => {
        const name = `${prefixes[index]}${start + position}`;
        const found = findClaim(inventory, namespace, name);
        const place = { name, namespace, path: ['spec', 'volumeClaimTemplates', index] };
        return { ...place, object: found ?? template, isTemplate: !found };
      }),
    ),
  });
  let firstNew = 0;
  while (existing.has(firstNew)) firstNew++;
  const groups = [...existing].map((position) => groupAt(position, 1));
  if (existing.size < replicas || replicas === 0) groups.push(groupAt(firstNew, replicas - existing.size));
  return groups.sort((a, b) => a.position - b.position);
}
