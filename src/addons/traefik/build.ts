import { distributionOf } from '../../placement/cluster';
import { clusterWideName, type Context, identityLabels, type Roles } from '../../workload/context';
import { buildGrant, buildServiceAccount } from '../../workload/rbac';
import type { Blueprint } from '../../workload/render';
import { buildServer, hpaRange } from '../../workload/server';
import { chooseImage } from '../images';
import { buildTraefikService, checkExpose, inspectLowPorts, inspectService } from './expose';
import { checkExtraArgs, checkRivalSettings } from './extra-args';
import { type Flags, serverFlags } from './flags';
import { buildTraefikPod } from './pod';
import { allListeners, type Listeners, listenersOf } from './ports';
import { ingressClassNameOf, type Provider, providersOf, watchedNamespaces } from './providers';
import type { TraefikSettings } from './schema';

/** The oldest that has every flag we set, and asks for no permission that we leave out. */
const OLDEST_TRAEFIK = '3.7.0';

function buildRbac(context: Context<TraefikSettings>, serviceAccountName: string, providers: Provider[]): Roles {
  const name = clusterWideName(context, context.name);
  const namespaces = watchedNamespaces(context);
  const namespacedRules = providers.flatMap((provider) => provider.namespacedRules);
  const rules = [...(namespaces ? [] : namespacedRules), ...providers.flatMap((provider) => provider.clusterRules)];
  const { role: clusterRole, binding: clusterRoleBinding } = buildGrant(context, { name, serviceAccountName, rules });
  const roles: Roles = { clusterRole, clusterRoleBinding };
  for (const namespace of namespaces ?? []) {
    const { role, binding } = buildGrant(context, { name, namespace, serviceAccountName, rules: namespacedRules });
    // Its own namespace stays out of the role, so that the role is the same wherever the add-on lives.
    const suffix = namespace === context.namespace ? '' : `-${namespace}`;
    Object.assign(roles, { [`role${suffix}`]: role, [`roleBinding${suffix}`]: binding });
  }
  return roles;
}

function checkSettings({ props, diagnostics }: Context<TraefikSettings>): void {
  if (props.proxyProtocol && !props.trustedProxies) {
    diagnostics.error(
      ['proxyProtocol'],
      "needs trustedProxies, or anyone could claim any address. List your load balancer's.",
    );
  }
  props.trustedProxies?.forEach((range, index) => {
    if (range.endsWith('/0')) {
      diagnostics.warn(
        ['trustedProxies', index],
        `${range} lets anyone who reaches Traefik claim any address. List only your load balancer's.`,
      );
    }
  });
  if (props.metricsPort && !props.metrics)
    diagnostics.error(['metricsPort'], 'has no effect with metrics: false. Remove one.');
}

function checkBundledIngress(context: Context<TraefikSettings>, listeners: Listeners): void {
  const { cluster, expose, bundledIngressDisabled } = context.props;
  const { title, bundledIngress } = distributionOf(cluster);
  if (!bundledIngress || bundledIngressDisabled) return;
  const takesItsPorts =
    expose.type !== 'ClusterIP' &&
    [listeners.web, listeners.websecure].some(({ chosenPort }) => chosenPort === 80 || chosenPort === 443);
  if (!takesItsPorts && ingressClassNameOf(context) !== 'traefik') return;
  context.diagnostics.warn(
    ['bundledIngressDisabled'],
    `the ingress controller that comes with ${title} holds ports 80 and 443 of every node, and may own the class traefik. ` +
      `Choose other ports and another name, or ${bundledIngress} and set this to true.`,
  );
}

export function build(context: Context<TraefikSettings>): Blueprint {
  const { name, props, diagnostics } = context;
  const listeners = listenersOf(props);
  checkSettings(context);
  checkExpose(context, listeners);
  checkBundledIngress(context, listeners);
  checkRivalSettings(context);

  const { image, version } = chooseImage('traefik', OLDEST_TRAEFIK, props, diagnostics);
  const serviceAccountName = props.serviceAccount.name ?? name;
  const selector = identityLabels(context);
  const providers = providersOf(context, listeners);
  const flags = Object.assign(serverFlags(props, listeners), ...providers.map((provider) => provider.flags)) as Flags;
  checkExtraArgs(context, flags);

  return {
    objects: {
      serviceAccount: buildServiceAccount(context, serviceAccountName, props.serviceAccount),
      ...buildRbac(context, serviceAccountName, providers),
      service: buildTraefikService(context, selector, listeners),
      ...buildServer(context, {
        ...buildTraefikPod(context, { image, serviceAccountName }, listeners, flags),
        selector,
        version,
        disruptionBudgetName: name,
      }),
      ...(Object.assign({}, ...providers.map((provider) => provider.objects)) as Roles),
    },
    workloads: {
      workload: {
        resources: props.resources,
        resourcesPath: ['resources'],
        portPaths: Object.fromEntries(allListeners(listeners).map((listener) => [listener.name, listener.path])),
        scalesUpTo: hpaRange(props),
        serves: true,
        yieldsToControlPlane: true,
      },
    },
    inspect(role, object, found) {
      if (role === 'service') inspectService(object, props, listeners, found);
      if (role === 'workload') inspectLowPorts(object, listeners, found);
    },
  };
}
