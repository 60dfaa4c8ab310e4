import { remembered } from '../collections';
import type { Resident } from '../input/live-pods';
import type { Nodes } from './nodes';
import { type NamespaceLabels, PodIndex } from './pod-index';

/** The nodes with some pods on them. */
export class Occupancy {
  readonly pods: PodIndex<Resident>;
  private readonly freeAmounts = new Map<string, Float64Array>();
  private readonly thinned = new Map<number, Occupancy>();
  private readonly priorities: number[];

  constructor(
    readonly nodes: Nodes,
    private readonly residents: readonly Resident[],
    readonly namespaceLabels: NamespaceLabels,
  ) {
    this.pods = new PodIndex(namespaceLabels);
    for (const resident of residents) this.move(resident, 1);
    this.priorities = [...new Set(residents.map(({ priority }) => priority))];
  }

  /** What each node has left of a resource. It is negative on a node that is overcommitted. */
  free(resource: string): Float64Array {
    return remembered(this.freeAmounts, resource, () =>
      Float64Array.from(this.nodes.all, ({ allocatable }) => allocatable.get(resource) ?? 0),
    );
  }

  /** As it would be if every pod of a lower priority were preempted. */
  withoutPodsBelow(priority: number): Occupancy {
    const lower = this.priorities.filter((it) => it < priority).length;
    if (lower === 0) return this;
    const kept = (): Resident[] => this.residents.filter((it) => it.priority >= priority);
    return remembered(this.thinned, lower, () => new Occupancy(this.nodes, kept(), this.namespaceLabels));
  }

  /** Looks at the cluster with some more pods in it. */
  visiting<T>(visitors: readonly Resident[], look: () => T): T {
    for (const visitor of visitors) this.move(visitor, 1);
    const seen = look();
    for (const visitor of visitors) this.move(visitor, -1);
    return seen;
  }

  private move(resident: Resident, direction: 1 | -1): void {
    if (direction === 1) this.pods.add(resident);
    else this.pods.delete(resident);
    for (const [resource, amount] of resident.requests) {
      const free = this.free(resource);
      free[resident.node] = (free[resident.node] ?? 0) - direction * amount;
    }
  }
}
