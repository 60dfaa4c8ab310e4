import { isDeepStrictEqual } from 'node:util';
import { plainCopy, unlessEmpty } from '../kube/json';
import type { Affinity, NodeSelectorTerm, PodAffinity, Toleration } from '../kube/types';

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';

// Lists in other people's manifests may be null, so `??` is used throughout in place of default parameters.

function union<T>(have: T[] | undefined, add: T[] | undefined, covers: (a: T, b: T) => boolean = isDeepStrictEqual) {
  const all = [...(have ?? [])];
  for (const item of add ?? []) if (!all.some((existing) => covers(existing, item))) all.push(item);
  return unlessEmpty(all);
}

function coversToleration(have: Toleration, need: Toleration): boolean {
  return (
    (!have.key || have.key === need.key) &&
    (!have.effect || have.effect === need.effect) &&
    (have.operator === 'Exists' || (need.operator !== 'Exists' && (have.value ?? '') === (need.value ?? ''))) &&
    (have.tolerationSeconds ?? undefined) === need.tolerationSeconds
  );
}

export function mergeTolerations(have: Toleration[] | undefined, add: Toleration[]): Toleration[] | undefined {
  return union(have, add, coversToleration);
}

function joinTerm(a: NodeSelectorTerm, b: NodeSelectorTerm): NodeSelectorTerm {
  return plainCopy({
    matchExpressions: union(a.matchExpressions, b.matchExpressions),
    matchFields: union(a.matchFields, b.matchFields),
  });
}

const isEmptyTerm = (term: NodeSelectorTerm): boolean => !term.matchExpressions?.length && !term.matchFields?.length;

/** Terms are alternatives, so to demand both lists, each term of one joins each term of the other. */
function intersectTerms(have: NodeSelectorTerm[], add: NodeSelectorTerm[]): NodeSelectorTerm[] {
  if (have.length === 0 || add.length === 0) return [...have, ...add];
  const terms = have.flatMap((term) => {
    // An empty term matches no node, and must not start to.
    if (isEmptyTerm(term)) return [term];
    const joined = add.map((other) => (isEmptyTerm(other) ? other : joinTerm(term, other)));
    return joined.some((it) => isDeepStrictEqual(it, joinTerm(term, {}))) ? [term] : joined;
  });
  return union([], terms) ?? [];
}

function mergePodAffinity(have: PodAffinity | undefined, add: PodAffinity | undefined): PodAffinity | undefined {
  if (!add) return have;
  return unlessEmpty({
    [REQUIRED]: union(have?.[REQUIRED], add[REQUIRED]),
    [PREFERRED]: union(have?.[PREFERRED], add[PREFERRED]),
  });
}

/** An affinity that demands everything that either one does. Merging the same one again changes nothing. */
export function mergeAffinity(have: Affinity | undefined, add: Affinity | undefined): Affinity | undefined {
  if (!add) return have;
  const nodeSelectorTerms = intersectTerms(
    have?.nodeAffinity?.[REQUIRED]?.nodeSelectorTerms ?? [],
    add.nodeAffinity?.[REQUIRED]?.nodeSelectorTerms ?? [],
  );
  return unlessEmpty({
    nodeAffinity: unlessEmpty({
      [REQUIRED]: nodeSelectorTerms.length > 0 ? { nodeSelectorTerms } : undefined,
      [PREFERRED]: union(have?.nodeAffinity?.[PREFERRED], add.nodeAffinity?.[PREFERRED]),
    }),
    podAffinity: mergePodAffinity(have?.podAffinity, add.podAffinity),
    podAntiAffinity: mergePodAffinity(have?.podAntiAffinity, add.podAntiAffinity),
  });
}
