import * as z from 'zod';
import { hostname } from '../../../schema/addresses';
import { deferred } from '../../../schema/deferred';
import * as field from '../../../schema/fields';

const domain = z
  .string()
  .overwrite((name) => name.toLowerCase().replace(/\.$/, ''))
  .refine(
    (name) => hostname.safeParse(name.replace(/^\*\./, '')).success,
    'is not a domain name, such as example.com or *.example.com.',
  );

const dns = deferred(() =>
  z
    .strictObject({
      provider: field
        .matching(/^[A-Za-z0-9-]+$/, "is not one of Traefik's codes for a DNS provider, such as cloudflare.")
        .toLowerCase()
        .describe("Traefik's code for your DNS provider, such as `cloudflare` or `route53`."),
      secretName: field.objectName
        .optional()
        .describe(
          "A Secret with the provider's environment variables. Omitted: they come from `env` or the pod's identity.",
        ),
      resolvers: z
        .array(field.matching(/^[\w.:[\]-]+$/, 'is not a DNS server, such as 192.0.2.1:53.'))
        .min(1)
        .optional()
        .describe("The DNS servers that Traefik asks to find the zone and see the record. Omitted: the pod's."),
      delaySeconds: field.seconds.optional().describe('How long to wait before looking for the record. Omitted: 0.'),
    })
    .meta({ id: 'AcmeDnsProps' }),
);

const storage = deferred(() =>
  z
    .strictObject({
      size: field.quantity.optional().describe("The generated claim's size. Omitted: 1Gi."),
      storageClassName: field.objectName
        .optional()
        .describe("The generated claim's class. Omitted: the cluster's default."),
      claimName: field.objectName.optional().describe('A PersistentVolumeClaim of yours. Omitted: one is generated.'),
      path: field.absolutePath
        .optional()
        .describe('A file on a volume that you mount and make writable yourself. Omitted: one on the claim.'),
    })
    .meta({ id: 'AcmeStorageProps' }),
);

export const KEY_TYPES = ['EC256', 'RSA2048', 'RSA4096'] as const;

export const acme = deferred(() =>
  z
    .strictObject({
      email: field
        .matching(/^[^\s@,]+@[^\s@,]+$/, 'is not one email address, such as ops@example.com.')
        .optional()
        .describe('The contact address of your ACME account. Omitted: none.'),
      challenge: z
        .enum(['http', 'tls-alpn', 'dns'])
        .optional()
        .describe(
          'How you prove that a name is yours: on port 80, on port 443, or with a DNS record. ' +
            'Omitted: `dns` if `dns` is set, and otherwise `http`.',
        ),
      dns: dns.optional().describe('The settings of the `dns` challenge. Omitted: none.'),
      domains: z
        .array(domain)
        .min(1)
        .optional()
        .describe("The names of one certificate for all routes. Omitted: a certificate for each route's hosts."),
      name: field
        .matching(/^[A-Za-z0-9][\w-]*$/, 'is not the name of a resolver. Use letters, digits and hyphens.')
        .default('letsencrypt')
        .describe("The resolver's name. Routes use it, and certificates are stored under it."),
      isDefault: z
        .boolean()
        .default(true)
        .describe('`false` gets certificates only for routes that name the resolver.'),
      keyType: z
        .enum(KEY_TYPES)
        .default('EC256')
        .describe(
          "The key of new certificates. Traefik's own default, `RSA4096`, takes the most CPU for each connection.",
        ),
      server: field
        .matching(/^https:\/\/[^\s/]+(?:\/\S*)?$/, 'is not the URL of an ACME directory. Start it with https://.')
        .optional()
        .describe("The URL of the authority's directory. Omitted: Let's Encrypt's, for production."),
      caSecretName: field.objectName
        .optional()
        .describe("A Secret whose `ca.crt` signed that server's own certificate. Omitted: the image's CAs."),
      storage: storage.prefault({}).describe('Where the account and the certificates are kept.'),
    })
    .meta({ id: 'AcmeProps' }),
);
