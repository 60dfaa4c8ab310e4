import type { Manifest } from '../kube/manifests';
import { InputError, type Problem } from '../kube/problems';
import { fieldOf, type Input, Inventory, titleOf } from './input/inventory';
import { NodeGroups } from './node-groups';
import type { CheckOptions, CheckReport, Finding } from './report';
import { RULES } from './rules';
import type { Violation, Rule } from './rules/rule';
import { Analysis } from './analysis';
import { listed } from './words';

export const RULE_IDS: readonly string[] = RULES.map(({ id }) => id);

function refuseEmptyInput({ input, live }: Inventory, ignore: readonly string[]): void {
  const nodes = live.all('/Node');
  const hasRoom = nodes.some((it) => fieldOf(it, 'status', 'allocatable') ?? fieldOf(it, 'status', 'capacity'));
  const messages = [
    ...ignore
      .filter((id) => !RULE_IDS.includes(id))
      .map((id) => `${id} is not a rule. Use one of: ${RULE_IDS.join(', ')}.`),
    input.all().length === 0 &&
      'There is nothing to check: the manifests hold no object. If a command made them, see whether it failed.',
    nodes.length === 0 && 'The snapshot has no nodes. Include the output of: kubectl get nodes -o json',
    nodes.length > 0 &&
      !hasRoom &&
      'No node in the snapshot has status.allocatable. Give the nodes as kubectl get prints them.',
  ];
  const problems = messages.flatMap((message): Problem[] => (message ? [{ path: [], message }] : []));
  if (problems.length > 0) throw new InputError(problems);
}

function findingOf(rule: Rule, violation: Violation): Finding {
  const { subject, path, message, setting, severity = rule.severity } = violation;
  const {
    remedy = violation.remedy,
    file = subject.file,
    line = subject.lineAt?.(path),
  } = subject.inConfig?.(setting) ?? {};
  return {
    rule: rule.id,
    severity,
    object: titleOf(subject),
    message,
    remedy,
    ...(file !== undefined && { file, line }),
  };
}

function notesOn({ inventory: { input, live }, assessments }: Analysis): string[] {
  const hasWorkloads = assessments.length > 0;
  const hasLiveWorkloads = ['Deployment', 'DaemonSet', 'StatefulSet'].some((kind) => live.has(`apps/${kind}`));
  const missing = [
    hasWorkloads && !live.has('/Pod') && 'pods (so the nodes count as empty)',
    hasWorkloads && !hasLiveWorkloads && 'workloads',
    input.has('/Service') && !live.has('/Service') && 'Services',
    hasWorkloads && !live.has('/Namespace') && 'namespaces',
  ].filter((it) => it !== false);
  return [
    !hasWorkloads && 'The manifests hold no built-in workload.',
    missing.length > 0 && `Not in the snapshot, and so not considered: ${missing.join(', ')}.`,
    input.repeated.length > 0 &&
      `Given more than once, so only the last counts: ${listed(input.repeated.map(titleOf))}.`,
  ].filter((it) => it !== false);
}

/** An error is waived only in the open, so that a pass never hides a workload that was not shown to fit. */
function ignoredNotes(analysis: Analysis, ignore: readonly string[]): string[] {
  return RULES.filter(({ id }) => ignore.includes(id)).flatMap((rule) => {
    const errors = rule.check(analysis).filter(({ severity = rule.severity }) => severity === 'error');
    const subjects = [...new Set(errors.map(({ subject }) => titleOf(subject)))];
    return subjects.length > 0 ? `Ignored as asked: the error ${rule.id}, on ${listed(subjects)}.` : [];
  });
}

/** The check itself, on objects that have been read. */
export function checkObjects(
  manifests: readonly Input[],
  snapshot: readonly Manifest[],
  options: CheckOptions,
): CheckReport {
  const { namespace, ignore = [], strict = false } = options;
  const inventory = new Inventory(manifests, snapshot, namespace || 'default');
  refuseEmptyInput(inventory, ignore);
  const analysis = new Analysis(inventory);

  const positions = new Map(inventory.input.all().map((entry, position) => [entry, position]));
  const findings = RULES.filter(({ id }) => !ignore.includes(id))
    .flatMap((rule) =>
      rule
        .check(analysis)
        .map((violation) => ({ position: positions.get(violation.subject) ?? 0, finding: findingOf(rule, violation) })),
    )
    .sort((a, b) => a.finding.severity.localeCompare(b.finding.severity) || a.position - b.position)
    .map(({ finding }) => finding);
  const nodeGroups = new NodeGroups(analysis.nodes);
  return {
    passed: !findings.some(({ severity }) => strict || severity === 'error'),
    workloads: analysis.assessments.map((assessment) => ({
      kind: assessment.workload.entry.object.kind,
      namespace: assessment.namespace,
      name: assessment.workload.entry.object.metadata.name,
      replicas: assessment.replicas,
      schedulable: assessment.schedulable,
      eligibleNodes: analysis.namesOf(assessment.eligible),
      verdict: assessment.verdict,
      groups: nodeGroups.rowOf(assessment),
    })),
    findings,
    nodeGroups: nodeGroups.groups,
    notes: [...notesOn(analysis), ...ignoredNotes(analysis, ignore)],
  };
}
