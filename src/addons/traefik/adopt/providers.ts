import type { Draft, Props } from '../../../adoption/draft';
import { titleOf } from '../../../adoption/snapshot';
import { valueAt } from '../../../kube/json';
import type { KubeObject } from '../../../kube/types';
import { METRICS_PORT } from '../../../workload/server';
import { HEALTH } from '../ports';
import type { EntryPoints } from './entry-points';
import { hasDefaultClass, type LiveTraefik } from './live-traefik';
import { isTrue } from './settings';

const [INGRESS, NGINX, CRD, GATEWAY] = ['ingress', 'ingressnginx', 'crd', 'gateway'].map(
  (name) => `providers.kubernetes${name}`,
) as [string, string, string, string];

/** Only where every provider is limited, as our permissions are then. The nginx one is limited in another way. */
function watchedNamespaces({ settings }: LiveTraefik): string[] | undefined {
  const lists = [INGRESS, NGINX, CRD, GATEWAY]
    .filter((it) => settings.isOn(it))
    .map((it) => settings.list(`${it}.namespaces`));
  return lists.length > 0 && lists.every((it) => it !== undefined) ? [...new Set(lists.flat())] : undefined;
}

export function providerProps(live: LiveTraefik, { warnings }: Draft): Props {
  const { settings, ingressClass, gatewayClass, object } = live;
  const hasIngress = settings.isOn(INGRESS);
  const className = ingressClass?.metadata.name ?? (settings.get(`${INGRESS}.ingressclass`) || 'traefik');
  const isDefault = hasDefaultClass(live);
  const nginxClass = settings.get(`${NGINX}.ingressclass`);
  if (settings.isOn(GATEWAY) && !gatewayClass)
    warnings.push(`${titleOf(object)} gains a GatewayClass of its name: the snapshot holds none that is its own.`);

  return {
    ingressClass: hasIngress ? { name: className, isDefault, create: ingressClass !== undefined } : undefined,
    providers: {
      ingress: hasIngress,
      // A class that both providers serve has no prop, and stays a flag.
      ingressNginx: settings.isOn(NGINX) && {
        className: hasIngress && nginxClass === className ? undefined : nginxClass,
        createClass: false,
      },
      crd:
        settings.isOn(CRD) &&
        (isTrue(settings.get(`${CRD}.allowcrossnamespace`)) ? { allowCrossNamespace: true } : true),
      gatewayApi: settings.isOn(GATEWAY) && (gatewayClass ? { className: gatewayClass.metadata.name } : true),
    },
    watchNamespaces: watchedNamespaces(live),
  };
}

function entryPointsOf(route: KubeObject): unknown[] {
  const annotation = route.metadata.annotations?.['traefik.ingress.kubernetes.io/router.entrypoints'];
  return [valueAt(route, ['spec', 'entryPoints']), String(annotation).split(/\s*,\s*/)].flat();
}

/** Ours keeps routes off the health and metrics ports, unless some may be there today, as the chart's dashboard is. */
export function usesInternalPorts(
  { settings }: LiveTraefik,
  { health, metrics }: EntryPoints,
  { snapshot }: Draft,
): boolean {
  return (
    [health, metrics].some((it) => it?.servicePort) ||
    ['providers.file', 'ping.manualrouting', 'metrics.prometheus.manualrouting'].some((it) => settings.isOn(it)) ||
    snapshot.objects.some((it) => entryPointsOf(it).some((name) => name === HEALTH || name === METRICS_PORT))
  );
}
