import { type Path, plainCopy, valueAt } from '../kube/json';
import { formatPath } from '../kube/problems';
import type { KubeObject, Labels, PodSpec } from '../kube/types';
import { type Difference, findDifferences } from './differences';
import { add, type Carry, type Draft, replace } from './draft';
import { worthKeeping } from './metadata';
import { comparePermissions } from './permissions';
import { isKnownKind, namespaceOf, titleOf } from './snapshot';

const POD = String.raw`spec\.template\.spec`;
const SERVER = String.raw`${POD}\.containers\.0`;
const under = (...patterns: string[]): RegExp => new RegExp(`^(?:${patterns.join('|')})(?:\\.|$)`);

/** Fields that another step has kept or reported, or that only repeat one which is compared. */
const SETTLED: Record<string, RegExp> = {
  any: under(
    'apiVersion',
    'status',
    'secrets',
    `${POD}\\.serviceAccount`,
    `${SERVER}\\.securityContext\\.capabilities\\.drop`,
  ),
  workload: under(
    'spec\\.replicas',
    `${POD}\\.(?:affinity|nodeSelector|tolerations|volumes)`,
    `${SERVER}\\.(?:image|args|volumeMounts)`,
  ),
  autoscaler: under('spec\\.replicas', `${SERVER}\\.(?:command|args)`),
  autoscalerConfig: under('data'),
  service: under('spec\\.(?:clusterIPs|ipFamilies)'),
  clusterRole: under('rules'),
  hpa: under('spec\\.targetCPUUtilizationPercentage'),
};

/** Fields in which ours wins, because rollouts without a lost lookup depend on them. Each is reported. */
const REPLACED: [topic: string, fields: RegExp, role?: string][] = [
  ['rollout', under('spec\\.(?:strategy|updateStrategy|minReadySeconds)', `${POD}\\.terminationGracePeriodSeconds`)],
  ['liveness probe', under(`${SERVER}\\.livenessProbe`)],
  ['readiness probe', under(`${SERVER}\\.readinessProbe`)],
  ['spelling', under('spec\\.trafficDistribution')],
  [
    'placement and account',
    under(`${POD}\\.(?:affinity|nodeSelector|tolerations|dnsPolicy|serviceAccountName)`),
    'autoscaler',
  ],
];

/** The live object with only the metadata that a config should keep, and its probes' ports as numbers. */
function comparable(live: KubeObject): object {
  const kept = (metadata: unknown, kind: string) => {
    const { labels, annotations } = (metadata ?? {}) as Record<string, Labels | undefined>;
    return { labels: worthKeeping(labels, kind), annotations: worthKeeping(annotations, kind) };
  };
  const copy = plainCopy({ ...live, metadata: kept(live.metadata, live.kind) });
  const template = valueAt(copy, ['spec', 'template']) as { metadata: unknown; spec: PodSpec } | undefined;
  if (!template) return copy;
  template.metadata = plainCopy(kept(template.metadata, 'Pod'));
  for (const container of template.spec.containers) {
    for (const probe of ['livenessProbe', 'readinessProbe']) {
      const port = container.ports?.find(({ name }) => name && name === valueAt(container, [probe, 'httpGet', 'port']));
      if (port) Object.assign(valueAt(container, [probe, 'httpGet']) as object, { port: port.containerPort });
    }
  }
  return copy;
}

function describeChange({ path, live, ours }: Difference): string {
  const name = String(path.at(-1));
  return typeof live === 'object' ? name : `${name} ${String(live)} becomes ${String(ours)}`;
}

/** An apply leaves a live port in place, so one of ours with its name would make the list invalid. */
function renameNamesake({ path, live }: Difference, ours: KubeObject): Carry['operations'] {
  if (path.at(-2) !== 'ports') return [];
  const list: Path = path.slice(0, -1);
  const name = valueAt(live, ['name']);
  const index = (valueAt(ours, list) as { name: string }[]).findIndex((port) => port.name === name);
  return index < 0 ? [] : [replace([...list, index, 'name'], `${String(name).slice(0, 13)}-2`)];
}

function compareObject(role: string, live: KubeObject, ours: KubeObject, draft: Draft): Carry[] {
  const changes = new Map<string, string[]>();
  const renames: Carry[] = [];
  const carries = findDifferences(comparable(live), ours).flatMap((difference): Carry[] => {
    const { path } = difference;
    const place = path.join('.');
    if (SETTLED.any?.test(place) || SETTLED[role]?.test(place)) return [];
    const topic = REPLACED.find(([, fields, only = role]) => only === role && fields.test(place))?.[0];
    if (topic && (difference.ours !== undefined || topic === 'placement and account')) {
      changes.set(topic, [...(changes.get(topic) ?? []), describeChange(difference)]);
      return [];
    }
    const what = `${titleOf(live)}: ${formatPath(path)}`;
    renames.push({ role, what, operations: renameNamesake(difference, ours) });
    return [{ role, what, operations: [add(path, difference.live)] }];
  });
  for (const [topic, list] of changes)
    draft.notCarried.push(`${titleOf(live)} takes our ${topic}: ${list.join(', ')}.`);
  return [...renames.filter(({ operations }) => operations.length > 0), ...carries];
}

/** Compares each object with the live one that it will overwrite. Reports what ours replaces, and patches in the rest. */
export function compareWithLive(roles: Record<string, KubeObject>, draft: Draft): Carry[] {
  return Object.entries(roles).flatMap(([role, ours]) => {
    const live = isKnownKind(ours.kind) && draft.snapshot.named(ours.kind, ours.metadata.name, namespaceOf(ours));
    if (!live) return [];
    const permissions = role === 'clusterRole' ? comparePermissions(live, ours, draft) : [];
    return [...compareObject(role, live, ours, draft), ...permissions];
  });
}
