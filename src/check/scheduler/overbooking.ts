import { remembered, sumOf } from '../collections';
import { FILTER, type Filter } from './filters';
import type { Reach } from './nodes';
import type { Contender, Rivals } from './rivals';

/** Proof that a workload and some rivals cannot all have their replicas. */
export interface Overbooking {
  filter: Filter;
  /** What runs out. */
  what: string;
  rivals: Contender[];
}

const demandOf = ({ mostAlone, count }: Contender): number => Math.min(mostAlone, count);

export class Bookings {
  private readonly confined = new Map<Reach, Set<Contender>>();

  constructor(private readonly rivals: Rivals) {}

  overbooking(contender: Contender, replicas: number): Overbooking | undefined {
    const { reach } = contender.prospects;
    const { occupancy, index } = this.rivals;
    const confined = this.confinedTo(reach);

    for (const port of contender.ports) {
      const rivals = index
        .holdersOf(port)
        .filter((it) => it !== contender && confined.has(it))
        // Rivals that each bind another single address could share a node.
        .filter(({ ports }) =>
          ports.some(
            (it) =>
              it.port === port.port && it.protocol === port.protocol && [port.hostIP, '0.0.0.0'].includes(it.hostIP),
          ),
        );
      const taken = new Set(
        occupancy.pods
          .holdersOf(port)
          .filter(({ ports }) => ports.every((it) => [port.hostIP, '0.0.0.0'].includes(it.hostIP)))
          .map(({ node }) => node),
      );
      const room = sumOf(reach.nodes, (node) => (taken.has(node) ? 0 : 1));
      if (rivals.length > 0 && replicas + sumOf(rivals, demandOf) > room) {
        return { filter: FILTER.hostPort, what: `host port ${port.port}/${port.protocol}`, rivals };
      }
    }

    for (const [resource, amount] of contender.requests) {
      const free = occupancy.free(resource);
      let [volume, places] = [-replicas * amount, -replicas];
      for (const node of reach.nodes) {
        volume += Math.max(0, free[node] ?? 0);
        places += Math.max(0, Math.floor((free[node] ?? 0) / amount));
      }
      const rivals: Contender[] = [];
      for (const rival of confined) {
        const theirs = rival === contender ? undefined : rival.requests.get(resource);
        if (!theirs) continue;
        rivals.push(rival);
        volume -= demandOf(rival) * theirs;
        places -= demandOf(rival) * Math.floor(theirs / amount);
      }
      if (rivals.length > 0 && Math.min(volume, places) < 0)
        return { filter: FILTER.resources, what: resource, rivals };
    }
    return undefined;
  }

  /** The contenders that have nowhere else to go. */
  private confinedTo(reach: Reach): Set<Contender> {
    return remembered(this.confined, reach, () => {
      const isInside = new Map<Reach, boolean>();
      const inside = ({ prospects: { reach: theirs } }: Contender): boolean =>
        remembered(isInside, theirs, () => theirs.nodes.every((node) => !reach.refusals[node]));
      return new Set(this.rivals.near(reach).filter((it) => demandOf(it) > 0 && inside(it)));
    });
  }
}
