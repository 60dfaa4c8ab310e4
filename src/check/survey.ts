import { detectDistribution, detectKubernetesVersion } from '../distributions/detect';
import { ASSUMED_KUBERNETES } from '../distributions/features';
import { type Distribution, DISTRIBUTIONS, UNKNOWN_DISTRIBUTION } from '../distributions/table';
import type { LabelSelector } from '../kube/types';
import { sumOf } from './collections';
import { type Doubt, Doubts } from './doubts';
import { type Inventory, NAMESPACE_NAME_LABEL } from './input/inventory';
import { livePodsOf, type Resident } from './input/live-pods';
import { type Pod, PodReader } from './input/pod';
import { type Workload, workloadsOf } from './input/workloads';
import type { Verdict } from './report';
import { mostAlone } from './scheduler/at-most';
import { type Forecast, Forecaster } from './scheduler/forecast';
import { Nodes } from './scheduler/nodes';
import { Occupancy } from './scheduler/occupancy';
import { Bookings, type Overbooking } from './scheduler/overbooking';
import { PodIndex } from './scheduler/pod-index';
import { type Prospects, prospectsOf } from './scheduler/prospects';
import { type Contender, Rivals } from './scheduler/rivals';

/** All that is known of one workload. */
export interface Assessment extends Pod, Forecast {
  workload: Workload;
  contender: Contender;
  replicas: number;
  schedulable: number;
  verdict: Verdict;
  /** Whether the filters are certain to leave pods Pending: its own or, if `overbooking` is set, perhaps a rival's. */
  fallsShort: boolean;
  overbooking?: Overbooking;
  /** Why the verdict is `unknown`, order aside. */
  doubts: Doubt[];
  /** Its pods in the snapshot. */
  predecessors: Resident[];
}

/** The manifests set against the cluster. Rules read it. */
export class Survey {
  readonly distribution: Distribution;
  readonly nodes: Nodes;
  readonly occupancy: Occupancy;
  readonly bookings: Bookings;
  readonly assessments: Assessment[];
  private readonly index: PodIndex<Assessment>;

  constructor(readonly inventory: Inventory) {
    const nodeEntries = inventory.live.all('/Node');
    const distribution = detectDistribution(inventory.live.all().map(({ object }) => object));
    this.distribution = distribution ? DISTRIBUTIONS[distribution] : UNKNOWN_DISTRIBUTION;
    const reader = new PodReader(
      detectKubernetesVersion(nodeEntries.map(({ object }) => object)) ?? ASSUMED_KUBERNETES,
    );
    this.nodes = new Nodes(nodeEntries, reader);

    const workloads = workloadsOf(inventory, reader);
    const { staying, replaced, waiting } = livePodsOf(inventory, workloads, this.nodes.indexes, reader);
    const namespaceLabels = (name: string) => inventory.namespaceLabels(name) ?? { [NAMESPACE_NAME_LABEL]: name };
    this.occupancy = new Occupancy(this.nodes, staying, namespaceLabels);
    const rivals = new Rivals([...workloads, ...waiting], this.occupancy);
    const forecaster = new Forecaster(rivals);
    const doubts = new Doubts(inventory, rivals, staying);
    this.bookings = new Bookings(rivals);

    this.assessments = workloads.map((workload, position) => {
      const contender = rivals.all[position] as Contender;
      const judged = this.judge(workload, contender, forecaster.forecast(contender), doubts.about(workload));
      return { ...workload.pod, ...judged, workload, contender, predecessors: replaced.get(workload) ?? [] };
    });
    this.index = new PodIndex(namespaceLabels);
    for (const assessment of this.assessments) this.index.add(assessment);
  }

  /** The workloads, and the running pods of other owners, that a selector chooses in a namespace. */
  select(namespace: string, selector: LabelSelector | undefined): { workloads: Assessment[]; others: Resident[] } {
    const term = { selector, namespaces: [namespace] };
    const others = this.occupancy.pods.selectedBy(term).filter(({ isTerminating }) => !isTerminating);
    return { workloads: this.index.selectedBy(term), others };
  }

  namesOf(nodes: readonly number[]): string[] {
    const { names } = this.nodes;
    return nodes.map((node) => names[node] as string);
  }

  private judge(workload: Workload, contender: Contender, forecast: Forecast, allDoubts: Doubt[]) {
    const { replicas } = contender.prospects;
    const { least, most } = forecast;
    const overbooking =
      least < replicas && most >= replicas ? this.bookings.overbooking(contender, replicas) : undefined;
    const runsNowhere = workload.replicas === 'per-node' && replicas === 0;
    const fallsShort = most < replicas || runsNowhere || !!overbooking;

    const doubts = workload.replicas === 0 ? [] : allDoubts.filter(({ couldHelp }) => couldHelp || !fallsShort);
    const schedulable = allDoubts.length > 0 ? 0 : Math.min(least, replicas);
    if (fallsShort && !runsNowhere && this.couldPreempt(workload, contender.prospects, most)) {
      doubts.push({
        path: [...workload.path, 'priorityClassName'],
        reason: 'its priority may let it evict running pods to make room, and preemption is not modelled',
        remedy: 'Make room for it, so that nothing has to be evicted.',
      });
    }
    let verdict: Verdict = least >= replicas ? 'fits' : 'unknown';
    if (doubts.length > 0) verdict = 'unknown';
    else if (fallsShort) verdict = 'does-not-fit';
    return { ...forecast, replicas, schedulable, verdict, fallsShort, overbooking, doubts };
  }

  private couldPreempt(workload: Workload, now: Prospects, most: number): boolean {
    const emptied = this.occupancy.withoutPodsBelow(workload.preemptsBelow);
    if (emptied === this.occupancy) return false;
    const after = prospectsOf(workload, emptied);
    // Evicting every lower pod could take away those that its affinity needs, which preemption would spare.
    const room = ({ nodes, slots }: Prospects): number => sumOf(nodes, (node) => slots[node] ?? 0);
    if (now.affinity.length > 0 && room(after) > room(now) && (most > 0 || room(now) === 0)) return true;
    return mostAlone(after, now.replicas) >= now.replicas;
  }
}
