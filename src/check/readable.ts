import * as z from 'zod/mini';
import { parse } from '../schema/validate';
import { formatReport } from './formats/text';
import type { CheckReport } from './report';

const [text, count] = [z.string(), z.number()];
const listOf = <T extends z.core.$ZodShape>(shape: T) => z.array(z.looseObject(shape));
const reportSchema = z.looseObject({
  passed: z.boolean(),
  workloads: listOf({ kind: text, name: text, replicas: count, groups: listOf({ eligible: count }) }),
  findings: listOf({ rule: text, object: text, message: text, remedy: text }),
  nodeGroups: listOf({ name: text, taints: z.array(text) }),
  notes: z.array(text),
});

/** A report as `kube-addons check` prints it, without colour. */
export function formatCheckReport(report: CheckReport): string {
  parse(reportSchema, report);
  return formatReport(report, false);
}
