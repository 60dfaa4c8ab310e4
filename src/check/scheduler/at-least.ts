// Lower bounds: this many replicas get a node in every order and under every scoring.
//
// The scheduler retries a Pending pod, so one stays Pending only if at the end every node refuses it. Each bound is a
// number of replicas that must have been placed by then. A node refuses when it is full, when a rival keeps the pod
// away, or when its domain has used up a quota.
import { sumOf } from '../collections';
import { MOST_CELLS, tryEveryOrder } from './orders';
import type { Prospects } from './prospects';
import { allowance, cellsOf, isOpen, lowestCount, Nest, type Quota, total } from './quotas';
import type { Blocker, Opposition } from './rivals';
import { sumPositive, valueNodes } from './sweeps';

const roundUp = (value: number): number => Math.max(0, Math.ceil(value - 1e-6));

/**
 * Rivals cannot fill every node at once. At any price up to 1 / `unit`, a full node holds replicas plus `price` times
 * the rivals' weight there to at least `price` times its threshold; and all the rivals' weight adds up to `budget`.
 * Each price gives a true bound, so several are tried. Price 0 assumes that the rivals are everywhere.
 */
function* pricesFor(nodes: readonly number[], { budget, unit, thresholds }: Opposition): Generator<number> {
  yield 0;
  if (budget === 0) return;
  const room = sumPositive(nodes, thresholds);
  const step = nodes.length > 100 ? 4 : 1.5;
  for (let price = 1 / unit; price * room * step >= 1; price /= step) yield price;
}

/** The most that one pod of a blocker can take away. */
function worstLoss(
  blocker: Blocker,
  nodes: readonly number[],
  values: Float64Array,
  limit: (domain: number) => number,
): number {
  const sums = new Float64Array(blocker.topology.size);
  let worst = 0;
  nodes.forEach((node, position) => {
    const domain = blocker.topology.domainOf[node] ?? 0;
    if (!blocker.reaches[domain]) return;
    sums[domain] = (sums[domain] ?? 0) + (values[position] ?? 0);
    worst = Math.max(worst, Math.min(sums[domain] ?? 0, limit(domain)));
  });
  return worst;
}

function underNest(
  nodes: readonly number[],
  nest: Nest,
  slots: Uint16Array,
  opposition: Opposition,
  wanted: number,
): number {
  const { budget, blockers, arrivals } = opposition;
  const { rising, quotas } = nest;
  const arriving = (quota: Quota): number => arrivals.get(quota) ?? 0;
  const allArrivals = sumOf(quotas, arriving);
  const values = new Float64Array(nodes.length);
  let risenFloor = rising?.floor ?? 0;

  // Blockers and counted rivals are either assumed to be in every domain, or charged for one by one.
  const attempt = (price: number, isCharged: boolean): number => {
    valueNodes(nodes, values, slots, isCharged ? wanted + allArrivals : Infinity, opposition, price);
    for (const { topology, reaches } of isCharged ? [] : blockers) {
      nodes.forEach((node, position) => reaches[topology.domainOf[node] ?? 0] && (values[position] = 0));
    }
    const outcome = (floorOfRising: number): { taken: Float64Array; loss: number } => {
      const floorOf = (quota: Quota): number =>
        (quota === rising ? floorOfRising : quota.floor) - (isCharged ? 0 : arriving(quota));
      const charge = (blocker: Blocker): number => {
        const same = quotas.find(({ topology }) => topology === blocker.topology);
        const limit = (domain: number): number => (same ? allowance(same, domain, floorOf(same)) : Infinity);
        return blocker.pods * worstLoss(blocker, nodes, values, limit);
      };
      const loss = price * budget + (isCharged ? allArrivals + sumOf(blockers, charge) : 0);
      return { taken: nest.fold(values, floorOf), loss };
    };
    if (rising) {
      // The emptiest domain is never over its quota, so it ends up full, and the floor rises at least that far.
      const { taken, loss } = outcome(Infinity);
      for (let domain = 0; domain < taken.length; domain++) taken[domain] = roundUp((taken[domain] ?? 0) - loss);
      risenFloor = Math.max(risenFloor, lowestCount(rising.counts, taken));
    }
    const { taken, loss } = outcome(risenFloor);
    return roundUp(total(taken) - loss);
  };

  let best = 0;
  for (const price of pricesFor(nodes, opposition)) {
    best = Math.max(best, attempt(price, false));
    if (best < wanted && blockers.length + allArrivals > 0) best = Math.max(best, attempt(price, true));
    if (best >= wanted) return wanted;
  }
  return best;
}

/** The fewest replicas, up to `wanted`, that get a node if the given nodes satisfy their pod affinity. */
export function leastOn(
  candidates: readonly number[],
  { slots, quotas }: Prospects,
  opposition: Opposition,
  wanted: number,
): number {
  const arriving = (quota: Quota): number => opposition.arrivals.get(quota) ?? 0;
  const openUnder = (some: readonly Quota[]): readonly number[] =>
    some.length > 0
      ? candidates.filter((node) => some.every((quota) => isOpen(quota, node, arriving(quota))))
      : candidates;
  const bound = (some: readonly number[], limits: readonly Quota[], most: number): number => {
    const nest = Nest.of(some, limits);
    return nest ? underNest(some, nest, slots, opposition, most) : 0;
  };
  const nodes = openUnder(quotas.filter(({ countsItself }) => !countsItself));
  const own = quotas.filter(({ countsItself }) => countsItself);
  if (own.length < 2) return bound(nodes, own, wanted);

  // Replicas may also go to nodes that are not sure to be open, and use up quotas there.
  const everywhere = opposition.mayGoElsewhere ? [...slots.keys()].filter((node) => slots[node]) : nodes;
  const nested = everywhere === nodes || Nest.of(everywhere, own) ? bound(nodes, own, wanted) : 0;
  if (nested === wanted) return nested;
  const least = nested || bound(openUnder(quotas), [], 1);
  if (own.some((quota) => arriving(quota) > 0 || quota.topology.size > MOST_CELLS)) return least;
  const isSure = new Set(nodes);
  const cells = cellsOf(
    everywhere,
    own.map(({ topology }) => topology),
  ).map((cell) => ({
    node: cell[0] ?? 0,
    least: bound(
      cell.filter((node) => isSure.has(node)),
      [],
      wanted,
    ),
    most: sumOf(cell, (node) => slots[node] ?? 0),
  }));
  return Math.max(least, tryEveryOrder(cells, own, wanted)?.least ?? 0);
}
