import type { Assessment } from '../analysis';
import { plural } from '../words';
import { competitorNames } from './competitor-names';
import type { Rule } from './rule';

function causeOf({ involved, competitor }: Assessment): string {
  const names = competitorNames(involved, competitor);
  if (names) return `where the pods of ${names} land`;
  const isSelfBound = competitor.feasibility.followsFirstReplica || competitor.feasibility.limits.length > 1;
  return isSelfBound ? 'where its first pods and the other new pods land' : 'where the other new pods land';
}

export const orderDependent: Rule = {
  id: 'order-dependent',
  severity: 'error',
  check: ({ assessments }) =>
    assessments
      .filter(({ least, replicas, fallsShort }) => least < replicas && !fallsShort)
      .map((assessment) => ({
        subject: assessment.workload.entry,
        path: assessment.workload.path,
        message: `Of its ${plural(assessment.replicas, 'pod')}, ${assessment.least} can be shown to get a node. The rest may stay Pending, depending on ${causeOf(assessment)}.`,
        remedy:
          'Leave more room, give the workloads nodes of their own, or apply this one by itself and check the rest afterwards.',
      })),
};
