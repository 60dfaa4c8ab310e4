import type { KubeObject } from '../../kube/types';
import { COMPONENT_LABEL, MANAGED_BY_LABEL, MANAGER, NAME_LABEL } from '../../kube/well-known';
import type { Setting } from './rule';

const CONFIG_KEYS = new Map([
  ['coredns', 'coreDns'],
  ['traefik', 'traefik'],
  ['ingress-gce', 'ingressGce'],
]);
const HELPER_KEYS = new Map([
  ['autoscaler', 'autoscaler'],
  ['default-backend', 'defaultBackend'],
]);

/** The key in addons.yaml of the add-on that an object belongs to, if it is one of ours. */
export function configKeyOf({ metadata: { labels } }: KubeObject): string | undefined {
  return labels?.[MANAGED_BY_LABEL] === MANAGER ? CONFIG_KEYS.get(labels[NAME_LABEL] ?? '') : undefined;
}

// Rules name the key of the add-on that they most often meet. These keys are not shared by the others.
const OWNERS: [key: RegExp, addon: string][] = [
  [/^(?:expose\.|entryPoints\.|metricsPort|healthPort)/, 'traefik'],
  [/^(?:selector|clusterIP|service\.name)/, 'coreDns'],
];

/** A rule's setting as the object's own add-on spells it. Undefined if it has none, or the object is not ours. */
export function settingFor(object: KubeObject, [key, how]: Setting): Setting | undefined {
  const addon = configKeyOf(object);
  if (addon === 'ingressGce' && /port$/i.test(key)) return ['healthPort', how];
  if (addon === 'coreDns' && key === 'expose.type') return ['service.type', 'to ClusterIP or NodePort'];
  if (!addon || OWNERS.some(([pattern, owner]) => pattern.test(key) && owner !== addon)) return undefined;
  // An add-on's helpers share its placement, but are sized under keys of their own.
  const helper = HELPER_KEYS.get(object.metadata.labels?.[COMPONENT_LABEL] ?? '');
  if (helper === 'autoscaler' && key === 'replicas') return undefined;
  return [helper && /^(?:resources|replicas)/.test(key) ? `${helper}.${key}` : key, how];
}
