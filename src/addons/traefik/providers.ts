import type { KubeObject, PolicyRule } from '../../kube/types';
import { INSTANCE_LABEL } from '../../kube/well-known';
import { isIp } from '../../schema/addresses';
import { clusterMetadata, type Context, metadata, type Roles } from '../../workload/context';
import { rule, watch } from '../../workload/rbac';
import { type Flags, under } from './flags';
import { type Listeners, WEB, WEBSECURE } from './ports';
import type { TraefikSettings } from './schema';

/** What switching on one source of routes takes. */
export interface Provider {
  flags: Flags;
  /** Granted in each watched namespace. */
  namespacedRules: PolicyRule[];
  clusterRules: PolicyRule[];
  objects: Roles;
}

type TraefikContext = Context<TraefikSettings>;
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

export const ingressClassNameOf = ({ name, props }: TraefikContext): string => props.ingressClass.name ?? name;

/** Its own namespace is among them, since the Service whose address it publishes is there. */
export function watchedNamespaces({ namespace, props }: TraefikContext): string[] | undefined {
  return props.watchNamespaces && [...new Set([namespace, ...props.watchNamespaces])];
}

interface StatusSource {
  ip?: string;
  hostname?: string;
  /** The Service whose load balancer has the address. */
  service?: { name: string; namespace: string };
}

/** Where the address in a route's status comes from. */
function statusSource({ name, namespace, props: { expose } }: TraefikContext): StatusSource {
  const { address, type } = expose;
  if (address !== undefined) return isIp(address) ? { ip: address } : { hostname: address };
  // Pods resolve this name whatever the cluster's domain is.
  if (type === 'ClusterIP') return { hostname: `${name}.${namespace}.svc` };
  return type === 'LoadBalancer' ? { service: { name, namespace } } : {};
}

const ownService = ({ name, namespace }: TraefikContext): string => `${namespace}/${name}`;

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
  const { ip, hostname, service } = statusSource(context);
  // For a NodePort, only this provider lists the nodes' external addresses. The nginx one would give the cluster IP.
  const { type, address } = context.props.expose;
  const readsService = service !== undefined || (type === 'NodePort' && address === undefined);
  return {
    flags: under('providers.kubernetesingress', {
      '': true,
      ingressclass: className,
      namespaces: watchedNamespaces(context),
      // 503 while a backend has no pods, rather than a 404 or another route's answer.
      allowemptyservices: true,
      // As the Ingress API defines it: /v1 does not match /v12.
      strictprefixmatching: true,
      ...under('ingressendpoint', { ip, hostname, publishedservice: readsService ? ownService(context) : undefined }),
    }),
    namespacedRules: INGRESS_RULES,
    clusterRules: [watch('', ['nodes']), watch(NETWORKING, ['ingressclasses'])],
    objects: {
      ingressClass: ingressClass(
        context,
        className,
        'traefik.io/ingress-controller',
        context.props.ingressClass.isDefault,
      ),
    },
  };
}

function ingressNginx(context: TraefikContext, settings: NonNullable<Switches['ingressNginx']>): Provider {
  const { className, controller, createClass, publishStatus } = settings;
  const { ip, hostname, service } = statusSource(context);
  const namespaces = watchedNamespaces(context);
  if (context.props.providers.ingress && className === ingressClassNameOf(context)) {
    context.diagnostics.error(
      ['providers', 'ingressNginx'],
      `and ingressClass both use the class ${className}. Rename ingressClass.`,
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
      httpentrypoint: WEB,
      httpsentrypoint: WEBSECURE,
      watchnamespaceselector: namespaces && `kubernetes.io/metadata.name in (${namespaces.join()})`,
      ...(publishStatus && { publishservice: service && ownService(context), publishstatusaddress: ip ?? hostname }),
    }),
    namespacedRules: [...INGRESS_RULES, watch('', ['configmaps'])],
    clusterRules: [watch(NETWORKING, ['ingressclasses']), ...(namespaces ? [rule('', ['namespaces'], ['list'])] : [])],
    objects: { nginxIngressClass: createClass ? ingressClass(context, className, controller) : undefined },
  };
}

function crd(context: TraefikContext): Provider {
  const className = ingressClassNameOf(context);
  return {
    flags: under('providers.kubernetescrd', {
      '': true,
      // Unset, it serves routes of the class traefik and those of none; only one instance may do that.
      ingressclass: className === 'traefik' ? undefined : className,
      namespaces: watchedNamespaces(context),
      allowemptyservices: true,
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
  const allowedRoutes = { namespaces: { from } };
  // Traefik matches a listener to an entry point by the port inside the pod.
  const http = { name: WEB, protocol: 'HTTP', port: web.containerPort, allowedRoutes };
  const tls = { mode: 'Terminate', certificateRefs: [{ group: '', kind: 'Secret', name: secretName }] };
  const https = { name: WEBSECURE, protocol: 'HTTPS', port: websecure.containerPort, allowedRoutes, tls };
  return {
    apiVersion: `${GATEWAY_API}/v1`,
    kind: 'Gateway',
    metadata: metadata(context, context.name),
    spec: { gatewayClassName, listeners: secretName ? [http, https] : [http] },
  };
}

function gatewayApi(
  context: TraefikContext,
  settings: NonNullable<Switches['gatewayApi']>,
  listeners: Listeners,
): Provider {
  const className = settings.className ?? context.name;
  const { ip, hostname, service } = statusSource(context);
  const updateStatus = (kinds: string[]): PolicyRule =>
    rule(
      GATEWAY_API,
      kinds.map((kind) => `${kind}/status`),
      ['update'],
    );
  return {
    flags: under('providers.kubernetesgateway', {
      '': true,
      // All instances share one controller name, so each picks out its own class by label.
      labelselector: `${INSTANCE_LABEL}=${context.name},${HOME_LABEL}=${context.namespace}`,
      namespaces: watchedNamespaces(context),
      ...under('statusaddress', { ip, hostname, ...under('service', service ?? {}) }),
    }),
    namespacedRules: [
      ...BACKEND_RULES,
      watch('', ['configmaps']),
      watch(GATEWAY_API, [...GATEWAY_KINDS, 'referencegrants']),
      updateStatus(GATEWAY_KINDS),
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

export function providersOf(context: TraefikContext, listeners: Listeners): Provider[] {
  const { providers: on, ingressClass: ownClass } = context.props;
  const providers = [
    on.ingress && ingress(context),
    on.ingressNginx && ingressNginx(context, on.ingressNginx),
    on.crd && crd(context),
    on.gatewayApi && gatewayApi(context, on.gatewayApi, listeners),
  ].filter((provider) => !!provider);
  if (providers.length === 0)
    context.diagnostics.error(['providers'], 'are all off, so nothing could be served. Switch one on.');
  if (ownClass.isDefault && !on.ingress) {
    context.diagnostics.error(
      ['ingressClass', 'isDefault'],
      'has no effect while providers.ingress is false. Remove one.',
    );
  }
  return providers;
}
