// Upper bounds: replicas beyond these stay Pending in every order.
import { sumOf } from '../collections';
import { FILTER } from './filters';
import { MOST_CELLS, tryEveryOrder } from './orders';
import type { Prospects } from './prospects';
import { cellsOf, isOpen, lowestCount, Nest, type Quota, total } from './quotas';
import { countSlots } from './sweeps';

function underQuotas(nodes: readonly number[], slots: Uint16Array, quotas: readonly Quota[], wanted: number): number {
  if (quotas.length === 0) return Math.min(wanted, countSlots(nodes, slots, wanted));
  const room = new Float64Array(nodes.length);
  for (let position = 0; position < nodes.length; position++) room[position] = slots[nodes[position] ?? 0] ?? 0;
  const floors = new Map<Quota, number>();
  const bound = (nest: Nest | undefined): number => {
    if (!nest) return Infinity;
    const { rising } = nest;
    const floorOf = (quota: Quota): number => floors.get(quota) ?? quota.floor;
    // The floor cannot rise past the domain that fills up first.
    if (rising) floors.set(rising, Infinity).set(rising, lowestCount(rising.counts, nest.fold(room, floorOf)));
    return total(nest.fold(room, floorOf));
  };
  const most = Math.min(wanted, total(room), ...quotas.map((quota) => bound(Nest.of(nodes, [quota]))));
  if (quotas.length < 2) return most;

  const nested = Math.min(most, bound(Nest.of(nodes, quotas)));
  if (quotas.some(({ topology }) => topology.size > MOST_CELLS)) return nested;
  const cells = cellsOf(
    nodes,
    quotas.map(({ topology }) => topology),
  ).map((cell) => ({
    node: cell[0] ?? 0,
    least: 0,
    most: sumOf(cell, (node) => slots[node] ?? 0),
  }));
  return tryEveryOrder(cells, quotas, nested)?.most ?? nested;
}

/** The most replicas, up to `wanted`, that some nodes take under some quotas. */
export function mostOn(nodes: readonly number[], slots: Uint16Array, quotas: readonly Quota[], wanted: number): number {
  const fixed = quotas.filter(({ countsItself }) => !countsItself);
  const open = fixed.length > 0 ? nodes.filter((node) => fixed.every((quota) => isOpen(quota, node))) : nodes;
  return underQuotas(
    open,
    slots,
    quotas.filter(({ countsItself }) => countsItself),
    wanted,
  );
}

/** The nodes with a slot whose pod affinity the running pods satisfy. */
export function partneredNodes({ nodes, affinity, refusals }: Prospects): number[] {
  return affinity.length > 0 ? nodes.filter((node) => refusals[node] !== FILTER.podAffinity) : nodes;
}

/** The most replicas, up to `wanted`, that get a node if nothing else is applied. */
export function mostAlone(prospects: Prospects, wanted: number, quotas = prospects.quotas): number {
  const { nodes, slots, affinity, isPioneer } = prospects;
  let most = 0;
  for (const choice of isPioneer ? cellsOf(nodes, affinity) : [partneredNodes(prospects)]) {
    most = Math.max(most, mostOn(choice, slots, quotas, wanted));
    if (most === wanted) break;
  }
  return most;
}
