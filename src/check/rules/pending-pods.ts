// One rule for each of the scheduler's filters. A workload that falls short is reported under the filter that binds.
import { groupBy } from '../collections';
import { mostAlone, mostOn } from '../scheduler/at-most';
import { FILTER, type Filter, FILTER_RULES } from '../scheduler/filters';
import type { Assessment, Analysis } from '../analysis';
import { plural } from '../words';
import { portSetting, REFUSALS } from './refusals';
import { competitorNames } from './competitor-names';
import type { Violation, Rule } from './rule';

/** What stops the replica after the `most` that get a node. */
export function limitingFilter({ competitor: { feasibility }, workload }: Assessment, most: number): Filter {
  const { limits, nodes, slots, pod } = feasibility;
  const withoutSpreads = limits.filter(({ filter }) => filter !== FILTER.spread);
  if (mostAlone(feasibility, most + 1, withoutSpreads) > most) return FILTER.spread;
  if (mostAlone(feasibility, most + 1, []) > most) return FILTER.podAntiAffinity;
  if (mostOn(nodes, slots, [], most + 1) > most) return FILTER.podAffinity;
  if (workload.replicas === 'per-node') return lastFilter(feasibility.refusals);
  return pod.ports.length > 0 ? FILTER.hostPort : FILTER.resources;
}

// The node that passed the most filters is the nearest to taking the pod.
const lastFilter = (refusals: Uint8Array): Filter =>
  refusals.reduce((last, it) => Math.max(last, it), FILTER.nodeName) as Filter;

function filterOf(assessment: Assessment): Filter {
  const { shortage, most, competitor } = assessment;
  return (
    shortage?.filter ?? (most === 0 ? lastFilter(competitor.feasibility.refusals) : limitingFilter(assessment, most))
  );
}

function violationOf(assessment: Assessment, filter: Filter, analysis: Analysis): Violation {
  const { workload, competitor, shortage, replicas, most, eligible } = assessment;
  const { refusals } = competitor.feasibility;
  const refused = groupBy(shortage ? [] : analysis.nodes.everyIndex, (node) => refusals[node] ?? 0);
  const isFilling = most > 0 && (workload.replicas !== 'per-node' || !refused.has(filter));
  const limited = isFilling ? eligible : (refused.get(filter) ?? []);
  const { cause, field, remedy, setting } = REFUSALS[filter](assessment, shortage ? [] : limited, analysis);
  const place = { subject: workload.entry, path: [...workload.path, ...field] };

  if (shortage) {
    const competitors = competitorNames(shortage.requesters, competitor);
    const message = `Its nodes cannot give ${shortage.what} both to it and to ${competitors}. Whichever pods come last will stay Pending.`;
    if (filter !== FILTER.hostPort) return { ...place, message, remedy, setting };
    const other = portSetting(shortage.port?.name, 'to another port, or keep them on separate nodes');
    return { ...place, message, remedy: 'Give them different host ports, or separate nodes.', setting: other };
  }

  const others = [...refused]
    .filter(([other]) => other !== 0 && (isFilling || other !== filter))
    .sort(([a], [b]) => b - a)
    .map(
      ([other, nodes]) =>
        `${plural(nodes.length, 'node')} ${REFUSALS[other as Filter](assessment, nodes, analysis).cause}`,
    );
  const outcome = most === 0 ? 'No node can take its pods' : `At most ${most} of its ${replicas} pods can get a node`;
  const causes = [`${plural(limited.length, 'node')} ${cause}`, ...others];
  return { ...place, message: `${outcome}: ${causes.join('; ')}.`, remedy, setting };
}

const filters = new WeakMap<Assessment, Filter>();

export const pendingPods: Rule[] = Object.values(FILTER).map((filter) => ({
  id: FILTER_RULES[filter],
  severity: 'error',
  check: (analysis) =>
    analysis.assessments.flatMap((assessment) => {
      if (!assessment.fallsShort) return [];
      if (!filters.has(assessment)) filters.set(assessment, filterOf(assessment));
      return filters.get(assessment) === filter ? violationOf(assessment, filter, analysis) : [];
    }),
}));
