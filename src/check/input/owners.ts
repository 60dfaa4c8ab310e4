import { REVISION_LABEL } from '../../kube/well-known';
import { type Entry, fieldOf, type Inventory } from './inventory';

interface Owner {
  kind: string;
  name: string;
  controller?: boolean;
}

const OWNER_GROUPS: Record<string, string> = { ReplicaSet: 'apps', Job: 'batch' };

export function ownerOf(entry: Entry): Owner | undefined {
  const owners = fieldOf<Owner[]>(entry, 'metadata', 'ownerReferences');
  return owners?.find(({ controller }) => controller) ?? owners?.[0];
}

export const keyOf = ({ namespace, object }: Entry): string => `${namespace}/${object.kind}/${object.metadata.name}`;

/** What owns an object and what owns that, each in the form of `keyOf`. */
export function ownerKeysOf(entry: Entry, inventory: Inventory): string[] {
  const owner = ownerOf(entry);
  if (!owner) return [];
  const { namespace } = entry;
  const key = `${namespace}/${owner.kind}/${owner.name}`;
  const kind = `${OWNER_GROUPS[owner.kind]}/${owner.kind}`;
  const found = inventory.live.find(kind, namespace, owner.name) ?? inventory.input.find(kind, namespace, owner.name);
  const above = found && ownerOf(found);
  if (above) return [key, `${namespace}/${above.kind}/${above.name}`];
  // A Deployment names its ReplicaSets after itself and the revision, so the snapshot need not hold them.
  const suffix = `-${entry.object.metadata.labels?.[REVISION_LABEL] ?? owner.name.split('-').at(-1)}`;
  if (found || owner.kind !== 'ReplicaSet' || !owner.name.endsWith(suffix)) return [key];
  return [key, `${namespace}/Deployment/${owner.name.slice(0, -suffix.length)}`];
}
