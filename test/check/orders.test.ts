// The bounds against brute force: every order of pods and every choice of node, one pod at a time.
// Only the filters are shared with what is tested, and the cluster suite compares those with the real scheduler's.
import { checkManifests } from '../../src/check';
import { Island, isOrderFree, NAMESPACES, Random } from './random';

function podOf(workload: any, name: string, nodeName?: string) {
  const { metadata, spec } = workload.spec.template;
  const { namespace } = workload.metadata;
  return { apiVersion: 'v1', kind: 'Pod', metadata: { ...metadata, name, namespace }, spec: { ...spec, nodeName } };
}

/** For each way that scheduling can end, the pods that each workload has placed. */
function outcomesOf(workloads: any[], snapshot: any[], replicas: number[]): number[][] {
  const seen = new Set<string>();
  const outcomes: number[][] = [];
  const visit = (placed: string[][]) => {
    if (seen.has(JSON.stringify(placed))) return;
    seen.add(JSON.stringify(placed));
    const pods = placed.flatMap((nodes, w) => nodes.map((node, index) => podOf(workloads[w], `p${w}-${index}`, node)));
    const moves = workloads.flatMap((workload, w) => {
      if (placed[w]!.length === replicas[w]) return [];
      // The same workload again, under a name that replaces none of the pods.
      const isDaemon = workload.kind === 'DaemonSet';
      const { eligibleNodes } = checkManifests([workload], [...snapshot, ...pods]).workloads[0]!;
      const nodes = eligibleNodes.filter((node) => !isDaemon || !placed[w]!.includes(node));
      return nodes.map((node) => placed.with(w, [...placed[w]!, node].sort()));
    });
    if (moves.length === 0) outcomes.push(placed.map((nodes) => nodes.length));
    moves.forEach(visit);
  };
  visit(workloads.map(() => []));
  return outcomes;
}

function trial(seed: number, count: number, nodes: number, mostReplicas: number) {
  const island = new Island('i', new Random(seed * 7919), nodes);
  const workloads = Array.from({ length: count }, () => island.workload(mostReplicas));
  const snapshot = [...NAMESPACES, ...island.nodes, ...island.residents];
  const reports = checkManifests(workloads, snapshot).workloads;
  const outcomes = outcomesOf(
    workloads,
    snapshot,
    reports.map(({ replicas }) => replicas),
  );
  return reports.map((report, w) => ({
    ...report,
    seed,
    isOrderFree: isOrderFree(workloads[w]),
    fewest: Math.min(...outcomes.map((placed) => placed[w]!)),
    canAllFit: outcomes.some((placed) => placed.every((pods, other) => pods === reports[other]!.replicas)),
  }));
}

const seeds = (count: number) =>
  Array.from({ length: count * Number(process.env.TRIALS_FACTOR ?? 1) }, (_, seed) => seed + 1);

function expectSound(results: ReturnType<typeof trial>) {
  expect(results.filter((it) => it.schedulable > it.fewest)).toEqual([]);
  expect(results.filter((it) => it.verdict === 'fits' && it.fewest < it.replicas)).toEqual([]);
  expect(results.filter((it) => it.verdict === 'does-not-fit' && it.replicas > 0 && it.canAllFit)).toEqual([]);
  expect(new Set(results.map(({ verdict }) => verdict)).size).toBe(3);
}

test('one workload: the count is sure, and exact where order does not matter', () => {
  const results = seeds(250).flatMap((seed) => trial(seed, 1, 4, 5));
  expectSound(results);
  expect(results.filter((it) => it.isOrderFree && (it.schedulable !== it.fewest || it.verdict === 'unknown'))).toEqual(
    [],
  );
  expect(results.filter((it) => it.schedulable === it.fewest).length / results.length).toBeGreaterThan(0.97);
});

test('competing workloads: the count is sure, and seldom too low', () => {
  const results = seeds(80).flatMap((seed) => trial(seed, 2 + (seed % 2), 3, 2));
  expectSound(results);
  expect(results.filter((it) => it.schedulable === it.fewest).length / results.length).toBeGreaterThan(0.85);
});
