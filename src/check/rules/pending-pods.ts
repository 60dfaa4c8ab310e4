// One rule for each of the scheduler's filters. A workload that falls short is reported under the filter that binds.
import { groupBy } from '../collections';
import { mostAlone, mostOn } from '../scheduler/at-most';
import { FILTER, type Filter, FILTER_RULES } from '../scheduler/filters';
import type { Assessment, Survey } from '../survey';
import { plural } from '../words';
import { portSetting, REFUSALS } from './refusals';
import { rivalNames } from './rival-names';
import type { Hit, Rule } from './rule';

/** What stops the replica after the `most` that get a node. */
export function limitingFilter({ contender: { prospects }, workload }: Assessment, most: number): Filter {
  const { quotas, nodes, slots, pod } = prospects;
  const withoutSpreads = quotas.filter(({ filter }) => filter !== FILTER.spread);
  if (mostAlone(prospects, most + 1, withoutSpreads) > most) return FILTER.spread;
  if (mostAlone(prospects, most + 1, []) > most) return FILTER.podAntiAffinity;
  if (mostOn(nodes, slots, [], most + 1) > most) return FILTER.podAffinity;
  if (workload.replicas === 'per-node') return lastFilter(prospects.refusals);
  return pod.ports.length > 0 ? FILTER.hostPort : FILTER.resources;
}

// The node that passed the most filters is the nearest to taking the pod.
const lastFilter = (refusals: Uint8Array): Filter =>
  refusals.reduce((last, it) => Math.max(last, it), FILTER.nodeName) as Filter;

function filterOf(assessment: Assessment): Filter {
  const { overbooking, most, contender } = assessment;
  return (
    overbooking?.filter ?? (most === 0 ? lastFilter(contender.prospects.refusals) : limitingFilter(assessment, most))
  );
}

function hitOf(assessment: Assessment, filter: Filter, survey: Survey): Hit {
  const { workload, contender, overbooking, replicas, most, eligible, ports } = assessment;
  const { refusals } = contender.prospects;
  const refused = groupBy(overbooking ? [] : survey.nodes.everyIndex, (node) => refusals[node] ?? 0);
  const isFilling = most > 0 && (workload.replicas !== 'per-node' || !refused.has(filter));
  const limited = isFilling ? eligible : (refused.get(filter) ?? []);
  const { cause, field, remedy, setting } = REFUSALS[filter](assessment, overbooking ? [] : limited, survey);
  const place = { subject: workload.entry, path: [...workload.path, ...field] };

  if (overbooking) {
    const rivals = rivalNames(overbooking.claimants, contender);
    const message = `Its nodes cannot give ${overbooking.what} both to it and to ${rivals}. Whichever pods come last will stay Pending.`;
    if (filter !== FILTER.hostPort) return { ...place, message, remedy, setting };
    const clashing = ports.find(({ port }) => overbooking.what.includes(` ${port}/`));
    const other = portSetting(clashing?.name, 'to another port, or keep them on separate nodes');
    return { ...place, message, remedy: 'Give them different host ports, or separate nodes.', setting: other };
  }

  const others = [...refused]
    .filter(([other]) => other !== 0 && (isFilling || other !== filter))
    .sort(([a], [b]) => b - a)
    .map(
      ([other, nodes]) =>
        `${plural(nodes.length, 'node')} ${REFUSALS[other as Filter](assessment, nodes, survey).cause}`,
    );
  const outcome = most === 0 ? 'No node can take its pods' : `At most ${most} of its ${replicas} pods can get a node`;
  const causes = [`${plural(limited.length, 'node')} ${cause}`, ...others];
  return { ...place, message: `${outcome}: ${causes.join('; ')}.`, remedy, setting };
}

const filters = new WeakMap<Assessment, Filter>();

export const pendingPods: Rule[] = Object.values(FILTER).map((filter) => ({
  id: FILTER_RULES[filter],
  severity: 'error',
  check: (survey) =>
    survey.assessments.flatMap((assessment) => {
      if (!assessment.fallsShort) return [];
      if (!filters.has(assessment)) filters.set(assessment, filterOf(assessment));
      return filters.get(assessment) === filter ? hitOf(assessment, filter, survey) : [];
    }),
}));
