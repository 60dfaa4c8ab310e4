import { detectDistribution, detectKubernetesVersion } from '../distributions/detect';
import { ASSUMED_KUBERNETES } from '../distributions/features';
import { type Distribution, DISTRIBUTIONS, UNKNOWN_DISTRIBUTION } from '../distributions/table';
import type { LabelSelector } from '../kube/types';
import { sumOf } from './collections';
import { type Uncertainty, Uncertainties } from './uncertainties';
import { type Inventory, NAMESPACE_NAME_LABEL } from './input/inventory';
import { livePodsOf, type RunningPod } from './input/live-pods';
import { type Pod, PodReader } from './input/pod';
import { type Workload, workloadsOf } from './input/workloads';
import type { Verdict } from './report';
import { mostAlone } from './scheduler/at-most';
import { type Bounds, BoundsFinder } from './scheduler/bounds';
import { Nodes } from './scheduler/nodes';
import { Occupancy } from './scheduler/occupancy';
import { Shortages, type Shortage } from './scheduler/shortage';
import { PodIndex } from './scheduler/pod-index';
import { type Feasibility, feasibilityOf } from './scheduler/feasibility';
import { type Competitor, Competitors } from './scheduler/competitors';

/** All that is known of one workload. */
export interface Assessment extends Pod, Bounds {
  workload: Workload;
  competitor: Competitor;
  replicas: number;
  schedulable: number;
  verdict: Verdict;
  /** Whether the filters are certain to leave pods Pending: its own or, if `shortage` is set, perhaps a competitor's. */
  fallsShort: boolean;
  shortage?: Shortage;
  /** Why the verdict is `unknown`, order aside. */
  uncertainties: Uncertainty[];
  /** Its pods in the snapshot. */
  oldPods: RunningPod[];
}

/** The manifests set against the cluster. Rules read it. */
export class Analysis {
  readonly distribution: Distribution;
  readonly nodes: Nodes;
  readonly occupancy: Occupancy;
  readonly shortages: Shortages;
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
    const competitors = new Competitors([...workloads, ...waiting], this.occupancy);
    const finder = new BoundsFinder(competitors);
    const uncertainties = new Uncertainties(inventory, competitors, staying);
    this.shortages = new Shortages(competitors);

    this.assessments = workloads.map((workload, position) => {
      const competitor = competitors.all[position] as Competitor;
      const judged = this.judge(workload, competitor, finder.boundsOf(competitor), uncertainties.about(workload));
      return { ...workload.pod, ...judged, workload, competitor, oldPods: replaced.get(workload) ?? [] };
    });
    this.index = new PodIndex(namespaceLabels);
    for (const assessment of this.assessments) this.index.add(assessment);
  }

  /** The workloads, and the running pods of other owners, that a selector chooses in a namespace. */
  select(namespace: string, selector: LabelSelector | undefined): { workloads: Assessment[]; others: RunningPod[] } {
    const term = { selector, namespaces: [namespace] };
    const others = this.occupancy.pods.selectedBy(term).filter(({ isTerminating }) => !isTerminating);
    return { workloads: this.index.selectedBy(term), others };
  }

  namesOf(nodes: readonly number[]): string[] {
    const { names } = this.nodes;
    return nodes.map((node) => names[node] as string);
  }

  private judge(workload: Workload, competitor: Competitor, boundsOf: Bounds, allUncertainties: Uncertainty[]) {
    const { replicas } = competitor.feasibility;
    const { least, most } = boundsOf;
    const shortage = least < replicas && most >= replicas ? this.shortages.shortage(competitor, replicas) : undefined;
    const runsNowhere = workload.replicas === 'per-node' && replicas === 0;
    const fallsShort = most < replicas || runsNowhere || !!shortage;

    const uncertainties =
      workload.replicas === 0 ? [] : allUncertainties.filter(({ couldHelp }) => couldHelp || !fallsShort);
    const schedulable = allUncertainties.length > 0 ? 0 : Math.min(least, replicas);
    if (fallsShort && !runsNowhere && this.couldPreempt(workload, competitor.feasibility, most)) {
      uncertainties.push({
        path: [...workload.path, 'priorityClassName'],
        reason: 'its priority may let it evict running pods to make room, and preemption is not modelled',
        remedy: 'Make room for it, so that nothing has to be evicted.',
      });
    }
    let verdict: Verdict = least >= replicas ? 'fits' : 'unknown';
    if (uncertainties.length > 0) verdict = 'unknown';
    else if (fallsShort) verdict = 'does-not-fit';
    return { ...boundsOf, replicas, schedulable, verdict, fallsShort, shortage, uncertainties };
  }

  private couldPreempt(workload: Workload, now: Feasibility, most: number): boolean {
    const preempted = this.occupancy.withoutPodsBelow(workload.preemptsBelow);
    if (preempted === this.occupancy) return false;
    const after = feasibilityOf(workload, preempted);
    // Evicting every lower pod could take away those that its affinity needs, which preemption would spare.
    const room = ({ nodes, slots }: Feasibility): number => sumOf(nodes, (node) => slots[node] ?? 0);
    if (now.affinity.length > 0 && room(after) > room(now) && (most > 0 || room(now) === 0)) return true;
    return mostAlone(after, now.replicas) >= now.replicas;
  }
}
