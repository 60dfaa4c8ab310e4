// `check` against the real kube-scheduler, on random nodes and workloads.
import { checkManifests, type WorkloadReport } from '../../src/check';
import { Island, isOrderFree, NAMESPACES, Random } from '../check/random';
import { create, runTrials, type Trial } from './check/trials';
import { eventually, useCluster } from './harness';

const SEED = Number(process.env.KUBE_ADDONS_TEST_SEED ?? 1);
const ISLANDS = 100;
const NODES = 4;
const ROUNDS = 5;
/** Longer than the scheduler's first few retries of a Pending pod. */
const RETRY_MS = 3000;

const cluster = useCluster({ nodes: [] });
const random = new Random(SEED);
const islands = Array.from({ length: ISLANDS }, (_, index) => new Island(`i${index}`, random, NODES));
const snapshots = new Map<Island, object[]>();

// A probe is confined to a set of nodes by a resource that only they have. Node affinity would change what a spread counts.
const resourceOf = (set: number) => `probe.example/set-${set}`;
const setOf = (island: Island, names: string[]) =>
  island.nodes.reduce((set, node, index) => set | (names.includes(node.metadata.name) ? 1 << index : 0), 0);

function probeOf(workload: any, set: number): object {
  const copy = structuredClone(workload);
  const { metadata, spec } = copy.spec.template;
  const { resources } = spec.containers[0];
  resources.limits = { ...resources.limits, [resourceOf(set)]: 1 };
  return copy.kind === 'DaemonSet'
    ? copy
    : { apiVersion: 'v1', kind: 'Pod', metadata: { ...metadata, ...copy.metadata }, spec };
}

beforeAll(async () => {
  const sets = Array.from({ length: 2 ** NODES }, (_, set) => set);
  const nodes = islands.flatMap((island) =>
    island.nodes.map((node, index) => {
      const probes = sets.filter((set) => set & (1 << index)).map((set) => [resourceOf(set), '1']);
      const allocatable = { ...node.status.allocatable, ...Object.fromEntries(probes) };
      return { ...node, status: { allocatable, capacity: allocatable } };
    }),
  );
  await create(cluster, [...NAMESPACES, ...nodes]);
  for (const { metadata } of NAMESPACES)
    await eventually(() => cluster.get('serviceaccount/default', '-n', metadata.name));
  await create(
    cluster,
    islands.flatMap(({ residents }) => residents),
  );
  const { items } = await cluster.get('nodes,pods,namespaces', '-A');
  for (const island of islands) {
    snapshots.set(
      island,
      items.filter(({ kind, metadata }: any) => kind === 'Namespace' || metadata.name.startsWith(`${island.name}-`)),
    );
  }
});

const trialOf = (object: any, { replicas, schedulable }: WorkloadReport): Trial => ({
  object,
  pods: replicas,
  bound: schedulable,
});
const placedOf = (pods: string[]) => pods.filter(Boolean).length;

const rounds = Array.from({ length: ROUNDS }, (_, index) => index + 1);

test.each(rounds)(
  `round %i of ${ISLANDS} workloads: the same eligible nodes, and the same count where order does not matter`,
  async () => {
    const disagreements: string[] = [];
    const reports: WorkloadReport[] = [];
    let exact = 0;

    const cases = islands.map((island) => {
      const workload = island.workload(5);
      const report = checkManifests([workload], snapshots.get(island)!).workloads[0]!;
      const disagree = (what: string) => disagreements.push(`${what}: ${JSON.stringify({ report, workload })}`);
      // One probe for each node said to be eligible, and one for all the others together.
      const refusing = 2 ** NODES - 1 - setOf(island, report.eligibleNodes);
      const probes = [
        ...report.eligibleNodes.map((node) => ({ set: setOf(island, [node]), expected: [node] })),
        ...(refusing ? [{ set: refusing, expected: [] as string[] }] : []),
      ];
      reports.push(report);
      return { workload, report, probes, disagree };
    });

    for (let step = 0; step < NODES; step++) {
      const probed = cases.filter(({ probes }) => probes[step]);
      const outcomes = await runTrials(
        cluster,
        probed.map(({ workload, report, probes }) => ({
          object: probeOf(workload, probes[step]!.set),
          pods: workload.kind === 'DaemonSet' ? report.replicas : 1,
          bound: probes[step]!.expected.length,
        })),
      );
      probed.forEach(({ probes, disagree }, index) => {
        const { expected, set } = probes[step]!;
        const nodes = outcomes[index]!.filter(Boolean);
        if (nodes.join() !== expected.join()) disagree(`the probe of set ${set} went to [${nodes}]`);
      });
    }

    const outcomes = await runTrials(
      cluster,
      cases.map(({ workload, report }) => trialOf(workload, report)),
      { quietMs: RETRY_MS },
    );
    cases.forEach(({ workload, report, disagree }, index) => {
      const pods = outcomes[index]!;
      const placed = placedOf(pods);
      if (pods.length !== report.replicas) disagree(`${pods.length} pods were made`);
      if (isOrderFree(workload) ? placed !== report.schedulable : placed < report.schedulable)
        disagree(`${placed} got a node`);
      if (report.verdict === 'fits' && placed < pods.length) disagree('a pod stayed Pending');
      if (report.verdict === 'does-not-fit' && placed > 0 && placed === pods.length) disagree('every pod got a node');
      if (isOrderFree(workload)) exact++;
    });
    expect(disagreements).toEqual([]);

    // The cases must be varied enough to mean something.
    const share = (isCounted: (report: WorkloadReport) => boolean) => reports.filter(isCounted).length / reports.length;
    expect(exact / reports.length).toBeGreaterThan(0.4);
    expect(share(({ verdict }) => verdict === 'fits')).toBeGreaterThan(0.15);
    expect(share(({ eligibleNodes }) => eligibleNodes.length === 0)).toBeGreaterThan(0.05);
    expect(share(({ schedulable, replicas }) => schedulable > 0 && schedulable < replicas)).toBeGreaterThan(0.05);
  },
);

test('workloads that compete: each gets at least what was promised', async () => {
  const cases = islands.slice(0, 60).map((island) => {
    const workloads = [island.workload(3), island.workload(3), island.workload(3)];
    return { workloads, reports: checkManifests(workloads, snapshots.get(island)!).workloads };
  });
  const trials = cases.flatMap(({ workloads, reports }) => workloads.map((it, index) => trialOf(it, reports[index]!)));
  const outcomes = await runTrials(cluster, trials, { quietMs: RETRY_MS });
  const results = cases
    .flatMap(({ reports }) => reports)
    .map((report, index) => ({ ...report, placed: placedOf(outcomes[index]!) }));

  expect(results.filter(({ placed, schedulable }) => placed < schedulable)).toEqual([]);
  expect(results.filter(({ verdict, placed, replicas }) => verdict === 'fits' && placed < replicas)).toEqual([]);
  expect(new Set(results.map(({ verdict }) => verdict)).size).toBe(3);
});
