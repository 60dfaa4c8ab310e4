import type { HostPort } from '../../kube/pod-spec';
import { remembered, sumOf } from '../collections';
import type { Pod } from '../input/pod';
import { FILTER, type Filter } from './filters';
import type { Reach } from './nodes';
import { ANY_ADDRESS } from './pod-index';
import type { Contender, Rivals } from './rivals';

/** Proof that a workload and some rivals cannot all have their replicas. */
export interface Overbooking {
  filter: Filter;
  /** What runs out. */
  what: string;
  /** Those that want it. The workload itself may be among them. */
  claimants: Contender[];
}

interface Claims {
  claimants: Contender[];
  /** How many pods ask for each amount. */
  pods: Map<number, number>;
}

const demandOf = ({ mostAlone, count }: Contender): number => Math.min(mostAlone, count);

// Pods that each bind another single address could share a node, so only these are sure to keep each other out.
const excludes = ({ ports }: Pod, { port, protocol, hostIP }: HostPort): boolean =>
  ports.some((it) => it.port === port && it.protocol === protocol && [hostIP, ANY_ADDRESS].includes(it.hostIP));

export class Bookings {
  private readonly confined = new Map<Reach, Set<Contender>>();
  private readonly claims = new Map<Reach, Map<string, Claims>>();

  constructor(private readonly rivals: Rivals) {}

  overbooking(contender: Contender, replicas: number): Overbooking | undefined {
    const { reach } = contender.prospects;
    const { occupancy, index } = this.rivals;
    const confined = this.confinedTo(reach);
    // What it adds to the demand of the confined, among which it is counted already.
    const extra = replicas - demandOf(contender);
    const hasRivals = (claimants: readonly Contender[]): boolean => claimants.some((it) => it !== contender);

    for (const port of contender.ports) {
      const claimants = index.holdersOf(port).filter((it) => confined.has(it) && excludes(it, port));
      const holders = occupancy.pods.holdersOf(port).filter((it) => excludes(it, port) && !reach.refusals[it.node]);
      const room = reach.nodes.length - new Set(holders.map(({ node }) => node)).size;
      if (hasRivals(claimants) && extra + sumOf(claimants, demandOf) > room) {
        return { filter: FILTER.hostPort, what: `host port ${port.port}/${port.protocol}`, claimants };
      }
    }

    for (const [resource, amount] of contender.requests) {
      const free = occupancy.free(resource);
      const { claimants, pods } = this.claimsOn(reach, resource);
      // Either the amounts do not add up, or the places for pods of at least this size do not.
      let volume = -extra * amount - sumOf(pods, ([size, count]) => count * size);
      let places = -extra - sumOf(pods, ([size, count]) => count * Math.floor(size / amount));
      for (const node of reach.nodes) {
        const left = Math.max(0, free[node] ?? 0);
        volume += left;
        places += Math.floor(left / amount);
      }
      if (hasRivals(claimants) && Math.min(volume, places) < 0) {
        return { filter: FILTER.resources, what: resource, claimants };
      }
    }
    return undefined;
  }

  private claimsOn(reach: Reach, resource: string): Claims {
    const known = remembered(this.claims, reach, () => new Map<string, Claims>());
    return remembered(known, resource, () => {
      const claimants = [...this.confinedTo(reach)].filter(({ requests }) => requests.has(resource));
      const pods = new Map<number, number>();
      for (const claimant of claimants) {
        const amount = claimant.requests.get(resource) ?? 0;
        pods.set(amount, (pods.get(amount) ?? 0) + demandOf(claimant));
      }
      return { claimants, pods };
    });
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
