import { type Path, valueAt } from '../kube/json';
import { isStricter, podSecurityLevelOf } from '../kube/pod-security';
import { POD_SECURITY_LABEL } from '../kube/well-known';
import { hostPortsOf, podTemplateOf } from '../kube/pod-spec';
import { type Diagnostics, formatPath } from '../kube/problems';
import type { KubeObject } from '../kube/types';
import { contradictedLabel } from '../placement/reach';
import { mergeAffinity } from '../placement/merge';

export interface RenderedAddon {
  /** Where it stands in the config. */
  path: Path;
  objects: KubeObject[];
}

/** What only one add-on in a cluster can have, each with the way to give it up. */
function claimsOf(object: KubeObject): [claim: string, fix: string][] {
  const { kind, metadata } = object;
  const ports = kind === 'Service' ? valueAt(object, ['spec', 'ports']) : undefined;
  const nodePorts = (Array.isArray(ports) ? ports : []).flatMap((port) => valueAt(port, ['nodePort']) ?? []);
  const isDefaultClass =
    kind === 'IngressClass' && metadata.annotations?.['ingressclass.kubernetes.io/is-default-class'];
  const fix = kind === 'Namespace' ? 'Set createNamespace: false on one.' : 'Give each its own name.';
  return [
    [`the ${kind} ${[metadata.namespace, metadata.name].filter(Boolean).join('/')}`, fix],
    ...nodePorts.map((port): [string, string] => [`the node port ${String(port)}`, 'Choose another for one.']),
    ...(isDefaultClass
      ? [['the default IngressClass', 'Keep ingressClass.isDefault on one.'] as [string, string]]
      : []),
  ];
}

function sharedHostPort(a: RenderedAddon, b: RenderedAddon): number | undefined {
  const podsOf = ({ objects }: RenderedAddon) => objects.flatMap((object) => podTemplateOf(object)?.spec ?? []);
  for (const [one, other] of podsOf(a).flatMap((pod) => podsOf(b).map((it) => [pod, it] as const))) {
    const shared = hostPortsOf(one).find((it) =>
      hostPortsOf(other).some(({ port, protocol }) => port === it.port && protocol === it.protocol),
    );
    if (!shared) continue;
    const selectsElsewhere = Object.entries(one.nodeSelector ?? {}).some(
      ([key, value]) => (other.nodeSelector?.[key] ?? value) !== value,
    );
    if (!selectsElsewhere && !contradictedLabel({ affinity: mergeAffinity(one.affinity, other.affinity) }))
      return shared.port;
  }
  return undefined;
}

/** A Namespace is labelled for the pods of the add-on that generates it, and may be too strict for another's. */
function checkGuests(addons: readonly RenderedAddon[], diagnostics: Diagnostics): void {
  const namespaces = addons.flatMap(({ objects }) => objects.filter(({ kind }) => kind === 'Namespace'));
  const levels = new Map(namespaces.map(({ metadata }) => [metadata.name, metadata.labels?.[POD_SECURITY_LABEL]]));
  for (const { path, objects } of addons.filter((addon) => !addon.objects.some(({ kind }) => kind === 'Namespace'))) {
    for (const object of objects) {
      const { name, namespace = '' } = object.metadata;
      const [level, pod] = [levels.get(namespace), podTemplateOf(object)?.spec];
      if (!level || !pod || !isStricter(level, podSecurityLevelOf(pod))) continue;
      diagnostics.error(
        path,
        `the pods of ${name} need more than ${level}, the Pod Security level that another add-on gives ${namespace}. ` +
          'Set createNamespace: true on this one and false on the other.',
      );
    }
  }
}

/** Finds what two add-ons of one config would fight over. */
export function checkClashes(addons: readonly RenderedAddon[], diagnostics: Diagnostics): void {
  checkGuests(addons, diagnostics);
  const owners = new Map<string, RenderedAddon>();
  addons.forEach((addon, index) => {
    const claims = addon.objects.flatMap(claimsOf);
    const clashes = claims.filter(([claim]) => owners.has(claim));
    // Two with one name clash in every object, and saying so once is enough.
    const sameName = clashes.find(([claim]) => /^the (?:Deployment|DaemonSet) /.test(claim));
    for (const [claim, fix] of sameName ? [sameName] : new Map(clashes)) {
      diagnostics.error(addon.path, `and ${formatPath(owners.get(claim)?.path ?? [])} both have ${claim}. ${fix}`);
    }
    for (const [claim] of claims) owners.set(claim, addon);

    for (const earlier of sameName ? [] : addons.slice(0, index)) {
      const port = sharedHostPort(earlier, addon);
      if (port === undefined) continue;
      diagnostics.warn(
        addon.path,
        `and ${formatPath(earlier.path)} both use host port ${port}, so no node can run both. Choose other ports, or other nodes.`,
      );
    }
  });
}
