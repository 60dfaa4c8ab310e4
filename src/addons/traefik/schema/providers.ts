import * as z from 'zod';
import { deferred } from '../../../schema/deferred';
import * as field from '../../../schema/fields';

const gatewayApi = deferred(() =>
  z
    .strictObject({
      className: field.objectName.optional().describe("The GatewayClass to generate. Omitted: the add-on's name."),
      gateway: field
        .switchable(
          z
            .strictObject({
              routesFrom: z
                .enum(['All', 'Same'])
                .default('All')
                .describe('The namespaces whose routes may attach to it.'),
            })
            .meta({ id: 'GatewayProps' }),
        )
        .optional()
        .describe('Also generate a Gateway, which listens for HTTPS too if `tls.secretName` is set. Omitted: none.'),
    })
    .meta({ id: 'GatewayApiProps' }),
);

const ingressNginx = deferred(() =>
  z
    .strictObject({
      className: field.objectName.default('nginx').describe('The class that those Ingresses name.'),
      controller: field
        .matching(/^[a-z0-9.-]+\/[\w./-]+$/, 'is not a controller name, such as k8s.io/ingress-nginx.')
        .default('k8s.io/ingress-nginx')
        .describe("That class's `spec.controller`, which cannot change once the class exists."),
      createClass: z
        .boolean()
        .default(true)
        .describe('Generate that IngressClass. Set `false` while ingress-nginx owns it.'),
      publishStatus: z.boolean().default(true).describe('Write their status. Set `false` while ingress-nginx does.'),
      allowCrossNamespace: z
        .boolean()
        .default(false)
        .describe('Let an annotation name a Secret or ConfigMap in another namespace.'),
    })
    .meta({ id: 'IngressNginxProps' }),
);

const crd = deferred(() =>
  z
    .strictObject({
      allowCrossNamespace: z
        .boolean()
        .default(false)
        .describe('Let a route name a Service or Middleware in another namespace.'),
    })
    .meta({ id: 'TraefikCrdProps' }),
);

export const providers = z
  .strictObject({
    ingress: z.boolean().default(true).describe("Serve Ingresses of the add-on's own class."),
    ingressNginx: field
      .switchable(ingressNginx)
      .optional()
      .describe('Serve Ingresses written for ingress-nginx. Omitted: no.'),
    gatewayApi: field
      .switchable(gatewayApi)
      .optional()
      .describe('Serve the Gateway API, whose CRDs you install. Omitted: no.'),
    crd: field
      .switchable(crd)
      .optional()
      .describe("Serve Traefik's own kinds, such as IngressRoute, whose CRDs you install. Omitted: no."),
  })
  .meta({ id: 'TraefikProvidersProps' });
