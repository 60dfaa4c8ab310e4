import * as z from 'zod';
import { deferred } from '../../../schema/deferred';
import * as field from '../../../schema/fields';
import { middlewareReferences } from './middlewares';

const entryPointName = field.matching(
  /^(?=.{1,63}$)[A-Za-z][A-Za-z0-9]*(?:[-_][A-Za-z0-9]+)*$/,
  'is not the name of an entry point. Start with a letter, and use letters, digits and inner hyphens.',
);

const OUR_NAMES = ['web', 'websecure', 'http3', 'traefik', 'metrics'];

const sharedShape = {
  containerPort: field.port.optional().describe('Where Traefik listens in its pod. Omitted: one that needs no root.'),
  servicePort: z
    .union([field.port, z.literal(false)])
    .optional()
    .describe("Its port in the Service, or `false` for none. Omitted: follows the clients' port."),
  nodePort: field.port
    .optional()
    .describe("Its node port, with `NodePort` or `LoadBalancer`. Omitted: the clients' port for `NodePort`, or any."),
  hostPort: field.port
    .optional()
    .describe("Its port on the pod's node. Omitted: the clients' port for `HostPort`, and otherwise none."),
  middlewares: middlewareReferences.optional().describe('For every HTTP route on it, in order. Omitted: none.'),
};

const webEntryPoint = z
  .strictObject({
    name: entryPointName.optional().describe('The name that routes use for it. Omitted: `web` or `websecure`.'),
    ...sharedShape,
  })
  .meta({ id: 'WebEntryPointProps' });

const entryPoint = deferred(() =>
  z
    .strictObject({
      port: field.port
        .optional()
        .describe('The port that clients use, exposed in the same way as HTTP. Omitted: only the ports given below.'),
      protocol: z.enum(['TCP', 'UDP']).default('TCP').describe('Its protocol.'),
      ...sharedShape,
    })
    .refine((it) => it.port ?? it.containerPort ?? it.hostPort ?? it.servicePort, 'has no port. Set port.')
    .meta({ id: 'EntryPointProps' }),
);

export const entryPointsShape = {
  web: field
    .switchable(webEntryPoint)
    .prefault(true)
    .describe('The entry point for plain HTTP. `false` switches it off, and port 80 with it.'),
  websecure: webEntryPoint.prefault({}).describe('The entry point for HTTPS.'),
  entryPoints: z
    .record(
      entryPointName.refine(
        (name) => !OUR_NAMES.includes(name.toLowerCase()),
        'is the name of a built-in entry point. Choose another name.',
      ),
      entryPoint,
    )
    .optional()
    .describe('More TCP and UDP ports, by name. A route uses one by naming it. Omitted: none.'),
  routesOnInternalPorts: z
    .boolean()
    .default(false)
    .describe('Let routes use the entry points `traefik` and `metrics`, as the Helm chart does.'),
};
