import type { Path } from '../../kube/json';
import { fieldOf } from '../input/inventory';
import { keysOf, type Term } from '../input/pod';
import { REVISION_LABEL } from '../../kube/well-known';
import { mostAlone } from '../scheduler/at-most';
import { FILTER } from '../scheduler/filters';
import { feasibilityOf } from '../scheduler/feasibility';
import type { Assessment, Analysis } from '../analysis';
import { plural } from '../words';
import { countOf, type NumberOrPercent } from './counts';
import { limitingFilter } from './pending-pods';
import { competitorNames } from './competitor-names';
import type { Rule } from './rule';

interface Strategy {
  type?: string;
  rollingUpdate?: { maxSurge?: NumberOrPercent; maxUnavailable?: NumberOrPercent };
}

const LIMITS = new Map<number, string>([
  [FILTER.hostPort, 'host ports'],
  [FILTER.podAntiAffinity, 'pod anti-affinity'],
  [FILTER.podAffinity, 'pod affinity'],
  [FILTER.spread, 'hard spread'],
]);

const strategyPathOf = (kind: string): Path => ['spec', kind === 'DaemonSet' ? 'updateStrategy' : 'strategy'];

/** How many pods an update may stop before a new one runs. Undefined where it never waits for a new one. */
function unavailableOf({ workload: { entry }, replicas }: Assessment): number | undefined {
  const { apiVersion, kind } = entry.object;
  if (!apiVersion.startsWith('apps/') || !['Deployment', 'DaemonSet'].includes(kind)) return undefined;
  const { type = 'RollingUpdate', rollingUpdate = {} } = fieldOf<Strategy>(entry, ...strategyPathOf(kind)) ?? {};
  if (type !== 'RollingUpdate') return undefined;
  if (kind === 'DaemonSet') return countOf(rollingUpdate.maxSurge ?? 0, replicas, Math.ceil) > 0 ? 0 : undefined;
  const surge = countOf(rollingUpdate.maxSurge ?? '25%', replicas, Math.ceil);
  return surge === 0 ? undefined : countOf(rollingUpdate.maxUnavailable ?? '25%', replicas, Math.floor);
}

// A term that is limited to one revision does not see the old pods.
const spansRevisions = ({ selector }: Term): boolean => !keysOf(selector).includes(REVISION_LABEL);

/** Why a later update will find no node for its first pod, beside a full set of these. */
function laterStall(assessment: Assessment, { occupancy, shortages }: Analysis): string | undefined {
  const { workload, competitor, replicas, least, most } = assessment;
  if (least > replicas) return undefined;
  const preempted = occupancy.withoutPodsBelow(workload.preemptsBelow);
  const pod = { ...workload.pod, antiAffinity: workload.pod.antiAffinity.filter(spansRevisions) };
  const feasibility = feasibilityOf(
    { pod: { ...pod, spreads: pod.spreads.filter(spansRevisions) }, replicas },
    preempted,
  );

  if (workload.replicas === 'per-node') {
    const isAlone = feasibility.limits.some(({ filter }) => filter === FILTER.podAntiAffinity);
    const full = feasibility.nodes.filter((node) => isAlone || (feasibility.slots[node] ?? 0) < 2);
    const limit = pod.ports.length > 0 ? 'host ports' : isAlone ? 'pod anti-affinity' : 'requests';
    return full.length > 0
      ? `its ${limit} leave no room for a second pod on ${plural(full.length, 'node')}`
      : undefined;
  }
  if (most <= replicas && mostAlone(feasibility, replicas + 1) <= replicas) {
    const filter = limitingFilter({ ...assessment, competitor: { ...competitor, feasibility } }, replicas);
    return `no node can take one more than ${replicas}, because of its ${LIMITS.get(filter) ?? 'requests'}`;
  }
  const shortage = preempted === occupancy ? shortages.shortage(competitor, replicas + 1) : undefined;
  return (
    shortage && `no node has ${shortage.what} for one more, beside ${competitorNames(shortage.requesters, competitor)}`
  );
}

/** Why this very update will find no node, beside the pods that it replaces. */
function presentStall(
  { workload, replicas, oldPods, affinity }: Assessment,
  unavailable: number,
  analysis: Analysis,
): string | undefined {
  const serving = oldPods.filter(({ isReady, isTerminating }) => isReady && !isTerminating);
  // The controller stops an old pod only while more than this many are available.
  const missing = replicas - unavailable - serving.length;
  if (serving.length === 0 || missing < 0 || workload.replicas === 'per-node') return undefined;
  const occupancy = analysis.occupancy.withoutPodsBelow(workload.preemptsBelow);
  const feasibility = occupancy.withPods(serving, () => feasibilityOf(workload, occupancy));
  // What it must be near may be among the new pods, so affinity is given the benefit of the doubt.
  const most = affinity.length > 0 ? feasibility.nodes.length && Infinity : mostAlone(feasibility, missing + 1);
  return most > missing ? undefined : `no node can take it beside the ${plural(serving.length, 'pod')} now running`;
}

export const stalledRollout: Rule = {
  id: 'stalled-rollout',
  severity: 'error',
  check: (analysis) =>
    analysis.assessments.flatMap((assessment) => {
      const { entry } = assessment.workload;
      const unavailable = unavailableOf(assessment);
      if (unavailable === undefined || assessment.fallsShort || assessment.replicas === 0) return [];
      const now = presentStall(assessment, unavailable, analysis);
      const cause = now ?? (unavailable === 0 ? laterStall(assessment, analysis) : undefined);
      if (!cause) return [];
      return {
        subject: entry,
        path: strategyPathOf(entry.object.kind),
        message: `${now ? 'This' : 'Its next'} rollout will stall: it waits for a new pod before it stops an old one, and ${cause}.`,
        remedy: 'Set rollingUpdate to maxSurge: 0 and maxUnavailable: 1, or make room for one more pod.',
        setting: ['replicas', 'lower, or make room for one more pod'],
      };
    }),
};
