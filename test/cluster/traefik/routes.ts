// Routes to the Service `echo`, one builder for each provider. Each serves the host NAME.test.

export interface Route {
  name: string;
  namespace: string;
  /** The instance that should serve it. */
  instance: string;
}

export const inApps = (name: string, instance = name): Route => ({ name, namespace: 'apps', instance });

export const routerAnnotations = (router: Record<string, string>) =>
  Object.fromEntries(
    Object.entries(router).map(([key, value]) => [`traefik.ingress.kubernetes.io/router.${key}`, value]),
  );

export function ingress(
  { name, namespace, instance }: Route,
  { annotations = {}, path = '/', pathType = 'Prefix', anyHost = false } = {},
) {
  const backend = { service: { name: 'echo', port: { number: 80 } } };
  const rule = { host: anyHost ? undefined : `${name}.test`, http: { paths: [{ path, pathType, backend }] } };
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { name, namespace, annotations },
    spec: { ingressClassName: instance, rules: [rule] },
  };
}

export const traefikObject = (kind: string, { name, namespace, instance }: Route, spec: object) => ({
  apiVersion: 'traefik.io/v1alpha1',
  kind,
  metadata: { name, namespace },
  spec: { ingressClassName: instance, ...spec },
});

const ECHO = [{ name: 'echo', port: 80 }];

export const tcpRoute = (route: Route, entryPoints: string[], sni = '*') =>
  traefikObject('IngressRouteTCP', route, {
    entryPoints,
    routes: [{ match: `HostSNI(\`${sni}\`)`, services: ECHO }],
    tls: sni === '*' ? undefined : {},
  });

export const ROUTES = {
  ingress: (route: Route) => ingress(route),
  nginx: (route: Route) => ingress({ ...route, instance: `nginx-${route.instance}` }),
  crd: (route: Route) =>
    traefikObject('IngressRoute', route, {
      routes: [{ kind: 'Rule', match: `Host(\`${route.name}.test\`)`, services: ECHO }],
    }),
  gateway: ({ name, namespace, instance }: Route) => ({
    apiVersion: 'gateway.networking.k8s.io/v1',
    kind: 'HTTPRoute',
    metadata: { name, namespace },
    spec: {
      parentRefs: [{ name: instance, namespace: instance }],
      hostnames: [`${name}.test`],
      rules: [{ backendRefs: ECHO }],
    },
  }),
};
