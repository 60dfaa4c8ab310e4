// The loops that run once for every workload and node. Each is a small function over typed arrays, so that the
// engine compiles it early and once; inside their callers they ran several times slower.
import type { Filter } from './filters';

type List = readonly number[];

export function fillSlots(nodes: List, slots: Uint16Array, most: number): void {
  for (let at = 0; at < nodes.length; at++) slots[nodes[at] as number] = most;
}

/** Lowers each node's slots to what one resource allows, and refuses the nodes where that is none. */
export function fitResource(
  nodes: List,
  slots: Uint16Array,
  refusals: Uint8Array,
  filter: Filter,
  free: Float64Array,
  amount: number,
): void {
  for (let at = 0; at < nodes.length; at++) {
    const node = nodes[at] as number;
    const room = (free[node] as number) / amount;
    if (room < 1) refusals[node] ||= filter;
    if (room < (slots[node] as number)) slots[node] = room < 1 ? 0 : room;
  }
}

/** The nodes whose mark is set, or is not. It is the same list if that is all of them. */
export function marked(nodes: number[], marks: Uint8Array | Uint16Array | Int32Array, isSet = true): number[] {
  let at = 0;
  while (at < nodes.length && (marks[nodes[at] as number] !== 0) === isSet) at++;
  if (at === nodes.length) return nodes;
  const kept = nodes.slice(0, at);
  for (; at < nodes.length; at++) if ((marks[nodes[at] as number] !== 0) === isSet) kept.push(nodes[at] as number);
  return kept;
}

/** The slots of all the nodes, counting at most `most` on each. */
export function countSlots(nodes: List, slots: Uint16Array, most: number): number {
  let sum = 0;
  for (let at = 0; at < nodes.length; at++) sum += Math.min(most, slots[nodes[at] as number] as number);
  return sum;
}

/** Adds what some pods request to every node that they could be on. */
export function addLoad(nodes: List, slots: Uint16Array, pods: number, amount: number, load: Float64Array): void {
  for (let at = 0; at < nodes.length; at++) {
    const node = nodes[at] as number;
    load[node] = (load[node] as number) + Math.min(pods, slots[node] as number) * amount;
  }
}

/** Lowers each node's value to what is left under a load, in units of `scale`. Some pods' own part of it is taken back. */
export function lowerToRoom(
  nodes: List,
  values: Float64Array,
  { free, load }: { free: Float64Array; load: Float64Array },
  { slots, pods, amount }: { slots: Uint16Array; pods: number; amount: number },
  reserve: number,
  scale: number,
): void {
  for (let at = 0; at < nodes.length; at++) {
    const node = nodes[at] as number;
    const left = (free[node] as number) - (load[node] as number) + Math.min(pods, slots[node] as number) * amount;
    const value = (left - reserve) / scale;
    if (value < (values[node] as number)) values[node] = value;
  }
}

/** For each node in the list, its sure replicas or its threshold at a price, whichever is more, within its slots. */
export function valueNodes(
  nodes: List,
  values: Float64Array,
  slots: Uint16Array,
  most: number,
  { spare, thresholds }: { spare: Float64Array; thresholds: Float64Array },
  price: number,
): void {
  for (let at = 0; at < nodes.length; at++) {
    const node = nodes[at] as number;
    const sure = Math.max(0, Math.floor(spare[node] as number), price * (thresholds[node] as number));
    values[at] = Math.min(most, slots[node] as number, sure);
  }
}

export function sumPositive(nodes: List, values: Float64Array): number {
  let sum = 0;
  for (let at = 0; at < nodes.length; at++) sum += Math.max(0, values[nodes[at] as number] as number);
  return sum;
}
