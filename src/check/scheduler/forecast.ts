import { remembered, sumOf } from '../collections';
import { leastOn } from './at-least';
import { mostAlone, mostOn, partneredNodes } from './at-most';
import { FILTER } from './filters';
import { domainsOf } from './nodes';
import { beside } from './prospects';
import { allowance, cellsOf, isOpen } from './quotas';
import type { Blocker, Contender, Opposition, Rivals } from './rivals';
import { marked } from './sweeps';

/** How many replicas get a node, counted up to one more than the workload wants, which is what a rollout needs. */
export interface Forecast {
  least: number;
  most: number;
  eligible: number[];
  /** The other applicants that are known to stand in its way, or that it waits for. */
  involved: Contender[];
}

/** Forecasts each workload beside all the others, in whatever order their pods come. */
export class Forecaster {
  private readonly forecasts = new Map<Contender, Forecast>();
  private readonly begun = new Set<Contender>();

  constructor(private readonly rivals: Rivals) {}

  forecast(contender: Contender): Forecast {
    return remembered(this.forecasts, contender, () => {
      this.begun.add(contender);
      const { prospects } = contender;
      const { nodes, refusals, slots, affinity, isPioneer, replicas } = prospects;
      const opposition = this.rivals.oppositionTo(contender);
      const partners = this.rivals.partnersOf(contender);
      // Rivals that a spread counts can raise its floor without limit.
      const quotas = prospects.quotas.filter((quota) => !opposition.arrivals.has(quota));

      let eligible = marked(nodes, refusals, false);
      let most = opposition.arrivals.size > 0 ? mostAlone(prospects, replicas + 1, quotas) : contender.mostAlone;
      if (partners.length > 0) {
        const mayHavePartner = beside(affinity, [...new Set(partners.map((it) => it.prospects.nodes))].flat());
        const hosts = nodes.filter(
          (node) => isPioneer || refusals[node] !== FILTER.podAffinity || mayHavePartner(node),
        );
        eligible = hosts.filter((node) => prospects.quotas.every((quota) => isOpen(quota, node)));
        // With several terms, a running pod may satisfy one and a new pod another.
        most = mostOn(affinity.length > 1 ? nodes : hosts, slots, quotas, replicas + 1);
      }
      const least = most === 0 ? 0 : this.least(contender, opposition, partners, most);
      const involved = [...new Set([...partners, ...opposition.blockers.flatMap(({ rivals }) => [...rivals])])];
      return {
        least,
        most,
        eligible,
        involved: least < replicas ? involved : [],
      };
    });
  }

  private least(contender: Contender, opposition: Opposition, partners: readonly Contender[], wanted: number): number {
    const { prospects } = contender;
    const { nodes, slots, affinity, isPioneer, refusals } = prospects;
    const bound = (some: readonly number[], most: number, against = opposition): number =>
      leastOn(
        some.filter((node) => slots[node]),
        prospects,
        against,
        most,
      );
    /** All the replicas follow one pod, which may be on any of these nodes. */
    const following = (leaders: readonly number[], mayLead: (cell: number[]) => boolean = () => true): number => {
      const isLeader = new Set(leaders);
      let least = wanted;
      for (const cell of cellsOf([...new Set([...leaders, ...nodes])], affinity)) {
        if (least > 0 && cell.some((node) => isLeader.has(node)) && mayLead(cell)) least = bound(cell, least);
      }
      return least;
    };

    if (isPioneer) {
      const first = bound(nodes, 1);
      if (first === 0) return 0;
      if (partners.length > 0) return following([...nodes, ...partners.flatMap((it) => it.prospects.nodes)]);
      return Math.max(
        first,
        following(nodes, (cell) => opposition.mayGoElsewhere || cell.some((node) => !refusals[node])),
      );
    }

    let least = leastOn(partneredNodes(prospects), prospects, opposition, wanted);
    for (const partner of partners) {
      // Workloads that wait for each other are sure of nothing.
      if (least === wanted || (this.begun.has(partner) && !this.forecasts.has(partner))) continue;
      const sure = Math.min(this.forecast(partner).least, partner.count);
      if (sure === 0) continue;
      least = Math.max(least, following(partner.prospects.nodes));
      const [topology] = affinity;
      if (least === wanted || !topology || affinity.length > 1) continue;

      // A partner that must spread out leaves only so many of its domains without a pod.
      const cells = cellsOf(partner.prospects.nodes, affinity);
      const limit = partner.prospects.quotas.find(
        (it) => it.topology === topology && it.hasFixedFloor && it.countsItself,
      );
      const perCell = cells.reduce((most, cell) => {
        const quota = limit ? allowance(limit, topology.domainOf[cell[0] ?? 0] ?? 0, 0) : Infinity;
        return Math.max(
          most,
          Math.min(
            quota,
            sumOf(cell, (node) => partner.prospects.slots[node] ?? 0),
          ),
        );
      }, 1);
      const reaches = domainsOf(topology, partner.prospects.nodes);
      const pods = cells.length - Math.ceil(sure / perCell);
      const absence: Blocker[] =
        pods > 0 ? [{ filter: FILTER.podAffinity, topology, reaches, pods, rivals: new Set() }] : [];
      const near = nodes.filter((node) => reaches[topology.domainOf[node] ?? 0]);
      least = Math.max(least, bound(near, wanted, { ...opposition, blockers: [...opposition.blockers, ...absence] }));
    }
    return least;
  }
}
