import type { KubeObject } from '../../kube/types';
import { MANAGED_BY_LABEL, MANAGER, NAME_LABEL } from '../../kube/well-known';

const CONFIG_KEYS = new Map([
  ['coredns', 'coreDns'],
  ['traefik', 'traefik'],
  ['ingress-gce', 'ingressGce'],
]);

/** The key in addons.yaml of the add-on that an object belongs to, if it is one of ours. */
export function configKeyOf({ metadata: { labels } }: KubeObject): string | undefined {
  return labels?.[MANAGED_BY_LABEL] === MANAGER ? CONFIG_KEYS.get(labels[NAME_LABEL] ?? '') : undefined;
}
