import { checkObjects } from '../check/check';
import type { Snapshot } from '../check/input/inventory';
import { missingPrerequisites } from '../check/rules/missing-prerequisites';
import { shellLine } from '../kube/commands';
import { titleOf } from '../kube/titles';
import type { KubeObject } from '../kube/types';
import { COMPONENT_LABEL, INSTANCE_LABEL, NAME_LABEL } from '../kube/well-known';
import { versionOfImage } from '../kube/version';
import { findDrift } from './drift';
import { criticalAdvisory } from './faults/advisory';
import { APPLY, type Fault, type Observed } from './faults/fault';
import { knownLogLines } from './faults/logs';
import { overwrittenWorkloads } from './faults/overwritten';
import { singleNode } from './faults/placement';
import { crashLoop, imageNotPulled, outOfMemory, pendingPods } from './faults/pods';
import { isRollingOut, rolloutFaults } from './faults/rollout';
import { serviceFaults } from './faults/services';
import { leftoverFaults, type OtherContents } from './leftovers';
import { controlPlaneNodes } from './nodes';
import type { StatusFinding, StatusReport, WorkloadStatus } from './report';
import { isGenerated, type RunningWorkload, runningWorkloads, textAt } from './running';

export interface StatusInput extends Pick<Observed, 'logs' | 'now'> {
  snapshot: Snapshot;
  /** The objects of the user's config, if one was given. */
  wanted?: readonly KubeObject[];
  otherContents: OtherContents;
  /** What could not be read. */
  notes: readonly string[];
  commands: CommandSpelling;
}

export interface CommandSpelling {
  /** The line that applies the user's config. */
  apply: string;
  /** What every kubectl needs to reach the same cluster. */
  kubectlFlags: readonly string[];
}

export function findingOf(
  { object, commands = [], rule, severity, message, remedy }: Fault,
  { apply, kubectlFlags }: CommandSpelling,
): StatusFinding {
  const lines = commands.map((args) => (args === APPLY ? apply : shellLine(['kubectl', ...args, ...kubectlFlags])));
  return { rule, severity, object: titleOf(object), message, remedy, commands: lines };
}

function prerequisiteFaults(ours: readonly KubeObject[], { check }: Observed): Fault[] {
  return check.findings
    .filter(({ rule }) => missingPrerequisites.some(({ id }) => id === rule))
    .flatMap((finding) =>
      ours
        .filter((it) => [finding.object, ...(finding.otherObjects ?? [])].includes(titleOf(it)))
        .map((object) => ({ ...finding, object })),
    );
}

function workloadFaults(workload: RunningWorkload, observed: Observed, lacksPrerequisite: boolean): Fault[] {
  const logged = knownLogLines(workload, observed);
  // A known line says why the pods crash, which is all that a finding about the crash would ask for.
  const rules = [pendingPods, imageNotPulled, outOfMemory, ...(logged.length > 0 ? [] : [crashLoop])];
  const causes = [...logged, ...rules.flatMap((rule) => rule(workload, observed))];
  return [
    ...causes,
    ...rolloutFaults(workload, observed, lacksPrerequisite || causes.some(({ severity }) => severity === 'error')),
    ...singleNode(workload, observed),
    ...criticalAdvisory(workload, observed),
  ];
}

function statusOfWorkload({ object, ready, desired }: RunningWorkload, faults: readonly Fault[]): WorkloadStatus {
  const { name, namespace = '', labels = {} } = object.metadata;
  const isAboutIt = ({ metadata }: KubeObject): boolean =>
    (metadata.namespace ?? namespace) === namespace &&
    [NAME_LABEL, INSTANCE_LABEL, COMPONENT_LABEL].every((key) => metadata.labels?.[key] === labels[key]);
  return {
    addon: labels[NAME_LABEL] ?? name,
    kind: object.kind,
    namespace,
    name,
    version: versionOfImage(textAt(object, 'spec', 'template', 'spec', 'containers', 0, 'image') ?? ''),
    ready,
    desired,
    healthy: !faults.some((fault) => fault.severity === 'error' && isAboutIt(fault.object)),
  };
}

/** Old pods can keep a workload healthy for as long as its new ones have had no time to fail. */
function rolloutNotes(workloads: readonly RunningWorkload[], faults: readonly Fault[]): string[] {
  return workloads
    .filter((it) => isRollingOut(it))
    .filter((it) => !faults.some(({ rule, object }) => rule === 'stalled-rollout' && object === it.object))
    .map(({ object }) => `${titleOf(object)} is still rolling out. Run status again when that has ended.`);
}

/** Says what is wrong with the add-ons that run in a cluster and, given their config, how the two differ. */
export function statusOf({ snapshot, wanted, otherContents, notes, commands, logs, now }: StatusInput): StatusReport {
  const objects = snapshot.manifests.map(({ object }) => object);
  const ours = objects.filter(isGenerated);
  // A Namespace stands in where we have nothing, so that the snapshot is still validated.
  const checked = ours.length > 0 ? ours : [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'default' } }];
  const check = checkObjects(
    checked.map((object) => ({ object })),
    snapshot,
    {},
  );
  const observed: Observed = { objects, check, logs, now };

  const workloads = runningWorkloads(objects);
  const missing = prerequisiteFaults(ours, observed);
  const faults = [
    ...overwrittenWorkloads(objects),
    ...missing,
    ...workloads.flatMap((it) =>
      workloadFaults(
        it,
        observed,
        missing.some(({ object }) => object === it.object),
      ),
    ),
    ...ours.filter(({ kind }) => kind === 'Service').flatMap((service) => serviceFaults(service, observed)),
    ...(wanted ? [...findDrift(wanted, objects), ...leftoverFaults(wanted, objects, otherContents)] : []),
  ].sort((a, b) => a.severity.localeCompare(b.severity));

  const findings = faults.map((fault) => findingOf(fault, commands));
  if (!wanted && workloads.length === 0 && findings.length === 0) findings.push(NO_ADDONS);
  return {
    passed: !findings.some(({ severity }) => severity === 'error'),
    workloads: workloads.map((workload) => statusOfWorkload(workload, faults)),
    controlPlaneNodes: controlPlaneNodes(objects),
    findings,
    notes: [...rolloutNotes(workloads, faults), ...notes, ...(ours.length > 0 ? check.notes : [])],
  };
}

const NO_ADDONS: StatusFinding = {
  rule: 'no-addons',
  severity: 'error',
  object: 'Cluster',
  message: 'No Deployment or DaemonSet has the label app.kubernetes.io/managed-by=kube-addons.',
  remedy: 'Check that this is the cluster that you mean, and apply your config to it.',
  commands: [],
};
