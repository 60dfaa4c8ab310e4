// Checks of an add-on against the rest of its app.
import { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { listAt, unlessEmpty, valueAt } from '../kube/json';
import { podTemplateOf } from '../kube/pod-spec';
import { matchesSelector } from '../kube/selectors';
import type { KubeObject, LabelSelector } from '../kube/types';
import { type Clash, findClashes } from '../workload/clashes';
import type { AddonConstruct } from './addon-construct';
import { declaredClusterOf, mayBeOneCluster } from './defaults';
import { ScalingTargetView } from './plus';

export interface Member {
  construct: AddonConstruct;
  objects: KubeObject[];
  distribution: unknown;
  warn(id: string, message: string): void;
}

/** The add-ons of each app. */
const MEMBERS = new WeakMap<IConstruct, Member[]>();

const pathOf = ({ construct }: Member): string => construct.node.path;
const isError = ({ isCertain, isTolerable }: Clash<Member>): boolean => isCertain && !isTolerable;
const isInTree = ({ node }: IConstruct): boolean =>
  node.scopes.every((it) => !it.node.scope || it.node.scope.node.tryFindChild(it.node.id) === it);

/** Separate charts may be separate clusters, unless a scope around both says otherwise. */
function isOneCluster(one: AddonConstruct, other: AddonConstruct): boolean {
  const declared = declaredClusterOf(one);
  return one.workload.chart === other.workload.chart || (!!declared && declared === declaredClusterOf(other));
}

/** A nearer `cluster` may refine the one around it or stand for another, so no clash between the two is certain. */
function warnAcrossScopes(earlier: Member, member: Member): void {
  const [one, other] = [earlier, member].map(({ construct }) => declaredClusterOf(construct));
  if (!one || !other || !mayBeOneCluster(one, other)) return;
  for (const { id, addon, message } of findClashes([earlier, member], pathOf)) {
    addon.warn(id, `${message} If they are for two clusters, set cluster on a separate scope for each.`);
  }
}

/** As it will be written, since users may patch or remove an object to settle a clash. */
function asWritten(member: Member): Member {
  const objects = Object.values(member.construct.objects).filter(isInTree);
  return { ...member, objects: objects.map((it) => it.toJson() as KubeObject) };
}

function checkPair(earlier: Member, member: Member): void {
  const clashes = findClashes([earlier, member], pathOf);
  for (const { id, addon, message } of clashes.filter((it) => !isError(it))) addon.warn(id, message);
  for (const { construct } of new Set(clashes.filter(isError).map(({ addon }) => addon))) {
    const validate = (): string[] =>
      findClashes([earlier, member].map(asWritten), pathOf)
        .filter((it) => isError(it) && it.addon.construct === construct)
        .map(({ message }) => message);
    construct.node.addValidation({ validate });
  }
}

const DIRECTIONS = [
  {
    type: 'Egress',
    rules: 'egress',
    peers: 'to',
    harm: 'reach only other pods, which cuts them off from the API server',
  },
  {
    type: 'Ingress',
    rules: 'ingress',
    peers: 'from',
    harm: 'be reached only by some pods, which cuts off every other client',
  },
];

/** cdk8s-plus's `allowFrom` and `allowTo` also put a policy on the peer, which then has only that one connection. */
function checkIsolation({ construct, objects, warn }: Member, all: { path: string; object: KubeObject }[]): void {
  const labels = objects
    .map((it) => podTemplateOf(it)?.labels)
    .find((it) => it && matchesSelector(it, { matchLabels: construct.selector }));
  const selectorOf = (policy: KubeObject) => (valueAt(policy, ['spec', 'podSelector']) ?? {}) as LabelSelector;
  const policies = all.filter(
    ({ object }) =>
      object.metadata.namespace === construct.namespace && matchesSelector(labels ?? {}, selectorOf(object)),
  );

  for (const { type, rules, peers, harm } of DIRECTIONS) {
    const limiting = policies.filter(({ object }) => listAt(object.spec, ['policyTypes']).includes(type));
    const isOpen = limiting
      .flatMap(({ object }) => listAt(object.spec, [rules]).map((rule) => listAt(rule, [peers])))
      .some((list) => list.length === 0 || list.some((peer) => valueAt(peer, ['ipBlock'])));
    // A policy for a whole namespace is nobody's accident.
    const culprit = limiting.find(({ object }) => unlessEmpty(selectorOf(object).matchLabels));
    if (isOpen || !culprit) continue;
    const method = ['allowRequestsTo', 'allowLookupsFrom'].find((it) => it in construct);
    warn(
      'isolated-addon',
      `the NetworkPolicy ${culprit.path} lets its pods ${harm}. ` +
        `${method ? `Use ${method}, or pass` : 'Pass'} isolation: PodConnectionsIsolation.POD.`,
    );
  }
}

function checkAutoscaler(construct: IConstruct): string[] {
  const { target } = construct as { target?: unknown };
  if (!(target instanceof ScalingTargetView)) return [];
  const { namespace } = target.workload.metadata;
  if ((ApiObject.of(construct).metadata.namespace ?? 'default') === namespace) return [];
  return [
    `${construct.node.path} can only scale a Deployment in its own namespace. Set its metadata.namespace to ${namespace}.`,
  ];
}

function validateApp(root: IConstruct, members: Member[]): string[] {
  const constructs = root.node.findAll();
  const policies = constructs
    .filter((it): it is ApiObject => ApiObject.isApiObject(it) && it.kind === 'NetworkPolicy')
    .map((it) => ({ path: it.node.path, object: it.toJson() as KubeObject, cluster: declaredClusterOf(it) }));
  for (const member of policies.length > 0 ? members.filter(({ construct }) => isInTree(construct)) : []) {
    const cluster = declaredClusterOf(member.construct);
    checkIsolation(
      member,
      policies.filter((it) => !cluster || !it.cluster || mayBeOneCluster(it.cluster, cluster)),
    );
  }
  return constructs.flatMap(checkAutoscaler);
}

/** Checks a new add-on against those before it, and against the whole app when that is synthesized. */
export function joinCluster(member: Member): void {
  const { root } = member.construct.node;
  const members = MEMBERS.get(root) ?? [];
  if (members.length === 0) root.node.addValidation({ validate: () => validateApp(root, members) });
  for (const earlier of members.filter(({ construct }) => isInTree(construct))) {
    if (isOneCluster(earlier.construct, member.construct)) checkPair(earlier, member);
    else warnAcrossScopes(earlier, member);
  }
  members.push(member);
  MEMBERS.set(root, members);
}
