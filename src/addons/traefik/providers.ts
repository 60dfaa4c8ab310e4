import { unlessEmpty } from '../../kube/json';
import type { KubeObject, PolicyRule } from '../../kube/types';
import { isAtLeast } from '../../kube/version';
import { INSTANCE_LABEL } from '../../kube/well-known';
import { clusterMetadata, metadata, type Roles } from '../../workload/context';
import { rule, watch } from '../../workload/rbac';
import { ingressClassNameOf, type TraefikContext } from './context';
import { type Flags, givenFlags, under } from './flags';
import type { Listener, Listeners } from './ports';
import type { TraefikSettings } from './schema';
import { ipOrHostname, statusSource } from './status';
import { TCP_ROUTES_SINCE } from './versions';

/** What switching on one source of routes takes. */
export interface Provider {
  flags: Flags;
  /** Granted in each watched namespace. */
  namespacedRules: PolicyRule[];
  clusterRules: PolicyRule[];
  objects: Roles;
}

type Switches = TraefikSettings['providers'];

const NETWORKING = 'networking.k8s.io';
const GATEWAY_API = 'gateway.networking.k8s.io';
/** Tells apart the GatewayClasses of instances that have one name, in different namespaces. */
const HOME_LABEL = 'kube-addons/namespace';
// prettier-ignore
const TRAEFIK_KINDS = [
  'ingressroutes', 'ingressroutetcps', 'ingressrouteudps', 'middlewares', 'middlewaretcps',
  'serverstransports', 'serverstransporttcps', 'tlsoptions', 'tlsstores', 'traefikservices',
];
const GATEWAY_KINDS = ['gateways', 'httproutes', 'grpcroutes', 'tlsroutes', 'backendtlspolicies'];

const BACKEND_RULES = [watch('', ['services', 'secrets']), watch('discovery.k8s.io', ['endpointslices'])];
const INGRESS_RULES = [
  ...BACKEND_RULES,
  watch(NETWORKING, ['ingresses']),
  rule(NETWORKING, ['ingresses/status'], ['update']),
];

/** Its own namespace is among them, since the Service whose address it publishes is there. */
export function watchedNamespaces({ namespace, props }: TraefikContext): string[] | undefined {
  return props.watchNamespaces && [...new Set([namespace, ...props.watchNamespaces])];
}

function ingressClass(context: TraefikContext, name: string, controller: string, isDefault = false): KubeObject {
  const annotations = isDefault ? { 'ingressclass.kubernetes.io/is-default-class': 'true' } : undefined;
  return {
    apiVersion: `${NETWORKING}/v1`,
    kind: 'IngressClass',
    metadata: clusterMetadata(context, name, { annotations }),
    spec: { controller },
  };
}

function ingress(context: TraefikContext): Provider {
  const className = ingressClassNameOf(context);
  const { addresses, ingressService } = statusSource(context);
  const { create, isDefault } = context.props.ingressClass;
  return {
    flags: under('providers.kubernetesingress', {
      '': true,
      ingressclass: className,
      namespaces: watchedNamespaces(context),
      // 503 while a backend has no pods, rather than a 404 or another route's answer.
      allowemptyservices: true,
      // As the Ingress API defines it: /v1 does not match /v12.
      strictprefixmatching: true,
      ...under('ingressendpoint', ingressService ? { publishedservice: ingressService } : ipOrHostname(addresses)),
    }),
    namespacedRules: INGRESS_RULES,
    clusterRules: [watch('', ['nodes']), watch(NETWORKING, ['ingressclasses'])],
    objects: {
      ingressClass: create ? ingressClass(context, className, 'traefik.io/ingress-controller', isDefault) : undefined,
    },
  };
}

function ingressNginx(
  context: TraefikContext,
  settings: NonNullable<Switches['ingressNginx']>,
  { web, websecure, health }: Listeners,
): Provider {
  const { className, controller, createClass, publishStatus, allowCrossNamespace } = settings;
  const { addresses, balancer } = statusSource(context);
  const namespaces = watchedNamespaces(context);
  if (context.props.providers.ingress && className === ingressClassNameOf(context)) {
    context.diagnostics.error(
      'conflicting-props',
      ['providers', 'ingressNginx'],
      `uses the same class, ${className}, as ingressClass. Change ingressClass.name.`,
    );
  }
  return {
    flags: under('providers.kubernetesingressnginx', {
      '': true,
      ingressclass: className,
      // By name alone. It would also serve every class with this controller, and so another instance's.
      ingressclassbyname: true,
      controllerclass: 'none',
      // Without these two, its routes would be served on the health and metrics ports as well.
      // With HTTP off, the closed health port takes its plain routes.
      httpentrypoint: (web ?? health).entryPoint,
      httpsentrypoint: websecure.entryPoint,
      allowcrossnamespaceresources: allowCrossNamespace || undefined,
      watchnamespaceselector: namespaces && `kubernetes.io/metadata.name in (${namespaces.join()})`,
      ...(publishStatus && {
        publishservice: balancer && `${balancer.namespace}/${balancer.name}`,
        publishstatusaddress: unlessEmpty(addresses),
      }),
    }),
    namespacedRules: [...INGRESS_RULES, watch('', ['configmaps'])],
    clusterRules: [watch(NETWORKING, ['ingressclasses']), ...(namespaces ? [rule('', ['namespaces'], ['list'])] : [])],
    objects: { nginxIngressClass: createClass ? ingressClass(context, className, controller) : undefined },
  };
}

function crd(context: TraefikContext, { allowCrossNamespace }: NonNullable<Switches['crd']>): Provider {
  const className = ingressClassNameOf(context);
  return {
    flags: under('providers.kubernetescrd', {
      '': true,
      // Unset, it serves routes of the class traefik and those of none; only one instance may do that.
      ingressclass: className === 'traefik' ? undefined : className,
      namespaces: watchedNamespaces(context),
      allowemptyservices: true,
      allowcrossnamespace: allowCrossNamespace || undefined,
    }),
    namespacedRules: [...BACKEND_RULES, watch('', ['configmaps']), watch('traefik.io', TRAEFIK_KINDS)],
    clusterRules: [watch('', ['nodes'])],
    objects: {},
  };
}

function gateway(
  context: TraefikContext,
  gatewayClassName: string,
  from: string,
  { web, websecure }: Listeners,
): KubeObject {
  const { secretName } = context.props.tls;
  // Traefik matches a listener to an entry point by the port inside the pod.
  const listener = ({ portName, containerPort }: Listener, protocol: string) => ({
    name: portName,
    protocol,
    port: containerPort,
    allowedRoutes: { namespaces: { from } },
  });
  const tls = { mode: 'Terminate', certificateRefs: [{ group: '', kind: 'Secret', name: secretName }] };
  const listeners = [
    ...(web ? [listener(web, 'HTTP')] : []),
    ...(secretName ? [{ ...listener(websecure, 'HTTPS'), tls }] : []),
  ];
  if (listeners.length === 0) {
    context.diagnostics.error(
      'missing-value',
      ['tls', 'secretName'],
      'is needed, because with web: false the Gateway can listen only for HTTPS. Set it.',
    );
  }
  return {
    apiVersion: `${GATEWAY_API}/v1`,
    kind: 'Gateway',
    metadata: metadata(context, context.name),
    spec: { gatewayClassName, listeners },
  };
}

function gatewayApi(
  context: TraefikContext,
  settings: NonNullable<Switches['gatewayApi']>,
  listeners: Listeners,
  version: string,
): Provider {
  const channel = givenFlags(context.props.extraArgs).get('providers.kubernetesgateway.experimentalchannel');
  // The provider serves nothing until it may read every kind that it watches.
  const watchesTcpRoutes =
    isAtLeast(version, TCP_ROUTES_SINCE) || (channel !== undefined && !/^(?:false|f|0)$/i.test(channel));
  const kinds = [...GATEWAY_KINDS, ...(watchesTcpRoutes ? ['tcproutes'] : [])];
  const className = settings.className ?? context.name;
  const { addresses, balancer } = statusSource(context);
  const updateStatus = (owners: string[]): PolicyRule =>
    rule(
      GATEWAY_API,
      owners.map((kind) => `${kind}/status`),
      ['update'],
    );
  return {
    flags: under('providers.kubernetesgateway', {
      '': true,
      // All instances share one controller name, so each picks out its own class by label.
      labelselector: `${INSTANCE_LABEL}=${context.name},${HOME_LABEL}=${context.namespace}`,
      namespaces: watchedNamespaces(context),
      ...under('statusaddress', { ...ipOrHostname(addresses), ...under('service', balancer ?? {}) }),
    }),
    namespacedRules: [
      ...BACKEND_RULES,
      watch('', ['configmaps']),
      watch(GATEWAY_API, [...kinds, 'referencegrants']),
      updateStatus(kinds),
    ],
    clusterRules: [watch('', ['namespaces']), watch(GATEWAY_API, ['gatewayclasses']), updateStatus(['gatewayclasses'])],
    objects: {
      gatewayClass: {
        apiVersion: `${GATEWAY_API}/v1`,
        kind: 'GatewayClass',
        metadata: clusterMetadata(context, className, { labels: { [HOME_LABEL]: context.namespace } }),
        spec: { controllerName: 'traefik.io/gateway-controller' },
      },
      gateway: settings.gateway && gateway(context, className, settings.gateway.routesFrom, listeners),
    },
  };
}

export function providersOf(context: TraefikContext, listeners: Listeners, version: string): Provider[] {
  const { providers: on, ingressClass: ownClass } = context.props;
  const providers = [
    on.ingress && ingress(context),
    on.ingressNginx && ingressNginx(context, on.ingressNginx, listeners),
    on.crd && crd(context, on.crd),
    on.gatewayApi && gatewayApi(context, on.gatewayApi, listeners, version),
  ].filter((provider) => !!provider);
  if (providers.length === 0)
    context.diagnostics.error('no-provider', ['providers'], 'are all off, so nothing could be served. Switch one on.');
  if (ownClass.isDefault && !(on.ingress && ownClass.create)) {
    context.diagnostics.error(
      'no-effect',
      ['ingressClass', 'isDefault'],
      `has no effect while ${on.ingress ? 'ingressClass.create' : 'providers.ingress'} is false. Remove one.`,
    );
  }
  return providers;
}
