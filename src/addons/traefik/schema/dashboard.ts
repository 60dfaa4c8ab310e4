import * as z from 'zod';
import { hostname, ipOrCidr } from '../../../schema/addresses';
import { deferred } from '../../../schema/deferred';
import * as field from '../../../schema/fields';

export const dashboard = deferred(() =>
  z
    .strictObject({
      host: hostname
        .optional()
        .describe('Also serve it over HTTPS under this name. Needs `secretName` or `allowFrom`. Omitted: no.'),
      secretName: field.objectName
        .optional()
        .describe('A Secret whose key `users` holds the htpasswd lines of those who may log in. Omitted: no login.'),
      allowFrom: z
        .array(ipOrCidr)
        .min(1)
        .optional()
        .describe('The addresses and ranges that may connect to `host`. Omitted: all.'),
      port: field.port
        .optional()
        .describe("The port for `kubectl port-forward`, on the pod's loopback address. Omitted: 18088."),
    })
    .meta({ id: 'DashboardProps' }),
);
