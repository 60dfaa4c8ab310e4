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

/** An add-on's helpers share its placement, but are sized under keys of their own. */
export function settingFor({ metadata: { labels } }: KubeObject, [key, how]: Setting): Setting {
  const helper = HELPER_KEYS.get(labels?.[COMPONENT_LABEL] ?? '');
  return [helper && /^(?:resources|replicas)/.test(key) ? `${helper}.${key}` : key, how];
}
