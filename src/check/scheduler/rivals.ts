// What the other pods that are waiting for a node can do to a workload.
import { remembered, sumOf } from '../collections';
import type { Pod } from '../input/pod';
import type { Applicant } from '../input/workloads';
import { mostAlone } from './at-most';
import { FILTER, type Filter } from './filters';
import { domainsOf, type Reach, type Topology } from './nodes';
import type { Occupancy } from './occupancy';
import { PodIndex } from './pod-index';
import { type Prospects, prospectsOf } from './prospects';
import type { Quota } from './quotas';
import { addLoad, countSlots, lowerToRoom, sumPositive } from './sweeps';

export interface Contender extends Pod {
  applicant: Applicant;
  prospects: Prospects;
  /** The most of its pods that can ever get a node. */
  count: number;
  /** The most replicas, up to one more than it wants, that get a node if nothing else is applied. */
  mostAlone: number;
  /** Whether it has fewer pods than slots, so that it cannot be in all of them. */
  roams: boolean;
}

/** Rival pods each of which closes a whole domain. */
export interface Blocker {
  filter: Filter;
  topology: Topology;
  /** The domains that they can get to. */
  reaches: Uint8Array;
  pods: number;
  rivals: Set<Contender>;
}

export interface Opposition {
  /** The replicas that each node has room for with every rival on it that could be, before rounding down. */
  spare: Float64Array;
  /** A pod's weight is its largest request, as a share of an average node. This is one replica's. */
  unit: number;
  /** The weight that it takes to fill each node. */
  thresholds: Float64Array;
  /** The weight of the rivals that roam. */
  budget: number;
  blockers: Blocker[];
  /** The rival pods that each spread counts. */
  arrivals: Map<Quota, number>;
  /** Whether rivals can open nodes to it, by pod affinity or by raising a spread's floor. */
  mayGoElsewhere: boolean;
}

export class Rivals {
  readonly all: Contender[];
  readonly index: PodIndex<Contender>;
  /** By resource, what each node holds if every contender puts all it can there; and the same for those that do not roam. */
  private readonly loads = new Map<string, { all: Float64Array; settled: Float64Array }>();
  private readonly byReach = new Map<Reach, Contender[]>();
  private readonly neighbours = new Map<Reach, Contender[]>();
  private readonly scales = new Map<Reach, Map<string, { shares: Map<string, number>; weight: number }>>();

  constructor(
    applicants: readonly Applicant[],
    readonly occupancy: Occupancy,
  ) {
    this.index = new PodIndex(occupancy.namespaceLabels);
    this.all = applicants.map((applicant) => {
      const prospects = prospectsOf(applicant, occupancy);
      const { nodes, slots, replicas } = prospects;
      const room = countSlots(nodes, slots, replicas);
      const count = Math.min(replicas, room);
      const own = { applicant, prospects, count, roams: count < room, mostAlone: mostAlone(prospects, replicas + 1) };
      // Not a spread, which would give each contender a hidden class of its own and slow every loop over them.
      return Object.assign({}, applicant.pod, own);
    });
    for (const contender of this.all.filter(({ count }) => count > 0)) {
      this.index.add(contender);
      remembered(this.byReach, contender.prospects.reach, () => []).push(contender);
      for (const [resource, amount] of contender.requests) {
        const { all, settled } = this.loadOf(resource);
        const { nodes, slots } = contender.prospects;
        for (const load of contender.roams ? [all] : [all, settled])
          addLoad(nodes, slots, contender.count, amount, load);
      }
    }
  }

  /** The contenders that can get to one of the nodes. */
  near(reach: Reach): Contender[] {
    return remembered(this.neighbours, reach, () =>
      [...this.byReach].flatMap(([theirs, contenders]) => {
        const [fewer, more] = theirs.nodes.length < reach.nodes.length ? [theirs, reach] : [reach, theirs];
        return fewer.nodes.some((node) => !more.refusals[node]) ? contenders : [];
      }),
    );
  }

  partnersOf(contender: Contender): Contender[] {
    return this.index.selectedByAll(contender.affinity).filter((it) => it !== contender);
  }

  oppositionTo(contender: Contender): Opposition {
    const { nodes, slots, quotas } = contender.prospects;
    const { shares, weight } = this.scaleFor(contender);
    const unit = weightOf(contender, shares);
    const spare = new Float64Array(this.occupancy.nodes.count).fill(Infinity);
    const thresholds = spare.slice();
    for (const [resource, amount] of contender.requests) {
      const free = this.occupancy.free(resource);
      const { all, settled } = this.loadOf(resource);
      const own = { slots, pods: contender.count, amount };
      const ownSettled = contender.roams ? { ...own, pods: 0 } : own;
      lowerToRoom(nodes, spare, { free, load: all }, own, 0, amount);
      lowerToRoom(nodes, thresholds, { free, load: settled }, ownSettled, amount - 1, 1 / (shares.get(resource) ?? 1));
    }
    const arrivals = new Map<Quota, number>();
    for (const quota of quotas.filter(({ filter }) => filter === FILTER.spread)) {
      const pods = sumOf(this.index.selectedBy(quota.term), (it) => (it === contender ? 0 : it.count));
      if (pods > 0) arrivals.set(quota, pods);
    }
    return {
      spare,
      unit,
      thresholds,
      budget: Math.max(0, weight - (contender.roams ? unit * contender.count : 0)),
      blockers: this.blockersOf(contender),
      arrivals,
      mayGoElsewhere: arrivals.size > 0 || this.partnersOf(contender).length > 0,
    };
  }

  private blockersOf(contender: Contender): Blocker[] {
    const { nodes } = this.occupancy;
    const blockers = new Map<Topology, Blocker & { touches: Map<number[], boolean> }>();
    const block = (filter: Filter, topology: Topology, rivals: readonly Contender[]): void => {
      const { domainOf, size } = topology;
      let wanted: Uint8Array | undefined;
      for (const rival of rivals.filter((it) => it !== contender)) {
        const blocker = remembered(blockers, topology, () => {
          return {
            filter,
            topology,
            reaches: new Uint8Array(size),
            pods: 0,
            rivals: new Set<Contender>(),
            touches: new Map<number[], boolean>(),
          };
        });
        const isWanted = (wanted ??= domainsOf(topology, contender.prospects.nodes));
        // Among many rivals, their shared reach stands in for each one's own nodes.
        const theirs = rivals.length > 16 ? rival.prospects.reach.nodes : rival.prospects.nodes;
        const touches = remembered(blocker.touches, theirs, () => {
          const shared = theirs.map((node) => domainOf[node] ?? 0).filter((domain) => isWanted[domain]);
          for (const domain of shared) blocker.reaches[domain] = 1;
          return shared.length > 0;
        });
        if (!touches || blocker.rivals.has(rival)) continue;
        blocker.rivals.add(rival);
        blocker.pods += rival.count;
      }
    };
    for (const port of contender.ports) block(FILTER.hostPort, nodes.each, this.index.holdersOf(port));
    for (const { topologyKey, pods } of this.index.enemiesOf(contender)) {
      block(FILTER.podAntiAffinity, nodes.topology(topologyKey), pods);
    }
    return [...blockers.values()].filter(({ pods }) => pods > 0);
  }

  private scaleFor({ prospects: { reach }, requests }: Contender): { shares: Map<string, number>; weight: number } {
    const resources = [...requests.keys()].sort();
    const known = remembered(
      this.scales,
      reach,
      () => new Map<string, { shares: Map<string, number>; weight: number }>(),
    );
    return remembered(known, resources.join(), () => {
      const shares = new Map(
        resources.map((resource) => {
          const free = this.occupancy.free(resource);
          return [resource, reach.nodes.length / (sumPositive(reach.nodes, free) || 1)];
        }),
      );
      return { shares, weight: sumOf(this.near(reach), (it) => (it.roams ? it.count * weightOf(it, shares) : 0)) };
    });
  }

  private loadOf(resource: string): { all: Float64Array; settled: Float64Array } {
    const { count } = this.occupancy.nodes;
    return remembered(this.loads, resource, () => ({ all: new Float64Array(count), settled: new Float64Array(count) }));
  }
}

function weightOf({ requests }: Pod, shares: ReadonlyMap<string, number>): number {
  let weight = 0;
  for (const [resource, share] of shares) weight = Math.max(weight, share * (requests.get(resource) ?? 0));
  return weight;
}
