import * as z from 'zod';
import { isRecord } from '../kube/json';
import * as field from '../schema/fields';
import { envVar, portName, volume, volumeMount } from '../workload/kubernetes-schemas';
import { faultOfAmount } from '../workload/resources';
import { addonName, commonShape, resourcesSchema, serverShape, serviceShape } from '../workload/schema';
import type { AddonSettingsSchema } from './types';

/** The props of every defined add-on. */
export const definedAddonSchema = z
  .strictObject({
    name: addonName.optional().describe("Names the objects. Omitted: the definition's name."),
    namespace: field.dnsLabel.optional().describe('Omitted: a new one with the same name as the objects.'),
    image: field.image
      .optional()
      .describe("Omitted: the definition's image, from `cluster.imageRegistry` if that is set."),
    resources: resourcesSchema.optional().describe("CPU and memory of the container. Omitted: the definition's."),
    ...commonShape,
    ...serverShape,
    kind: serverShape.kind
      .unwrap()
      .optional()
      .describe("`DaemonSet` runs one pod on every node that the placement allows. Omitted: the definition's."),
    ports: z
      .record(
        z.string(),
        z
          .strictObject({
            servicePort: field.port.optional().describe("Its number on the Service. Omitted: the definition's."),
            nodePort: field.port
              .optional()
              .describe('For a Service that has node ports. Omitted: Kubernetes picks one.'),
            hostPort: field.port
              .optional()
              .describe("Opens it on each node that runs a pod. Omitted: the definition's."),
          })
          .meta({ id: 'AddonPortProps' }),
      )
      .optional()
      .describe("How the definition's ports are reached, by their names. Omitted: as the definition says."),
    service: z
      .strictObject({
        type: z
          .enum(['ClusterIP', 'NodePort', 'LoadBalancer'])
          .default('ClusterIP')
          .describe('How the Service is reached.'),
        ...serviceShape,
      })
      .meta({ id: 'AddonServiceProps' })
      .optional()
      .describe('The Service, which exists if any port has a `servicePort`. Omitted: a `ClusterIP` one.'),
  })
  .meta({ id: 'AddonCommonProps' });

interface Outcome {
  value?: unknown;
  issues?: readonly { message: string; path?: readonly unknown[] }[];
}

/** Runs the user's schema, whatever its library, as a part of ours. */
export const settingsField = (schema: AddonSettingsSchema<unknown, unknown>): z.ZodType =>
  z
    .unknown()
    .prefault({})
    .transform((given, { issues }) => {
      const outcome = schema['~standard'].validate(given) as Outcome;
      const found =
        'then' in outcome
          ? [{ message: 'has an asynchronous schema. Give defineAddon one that answers at once.' }]
          : outcome.issues;
      for (const { message, path = [] } of found ?? []) {
        const keys = path.map((step) => (isRecord(step) ? step.key : step) as PropertyKey);
        issues.push({ code: 'custom', message, path: keys, input: undefined });
      }
      return outcome.value;
    });

const isFunction = (value: unknown): boolean => typeof value === 'function';

const amountOf = (name: 'cpu' | 'memory') =>
  field.quantity.superRefine((given, context) => {
    const message = faultOfAmount(name, given);
    if (message) context.addIssue({ code: 'custom', message, input: undefined });
  });

export const specSchema = z.strictObject({
  name: addonName,
  image: field.image,
  resources: z.strictObject({ cpu: amountOf('cpu'), memory: amountOf('memory') }),
  kind: serverShape.kind,
  settings: z
    .custom<Partial<AddonSettingsSchema<unknown, unknown>> | null>()
    .refine(
      (it) => isFunction(it?.['~standard']?.validate),
      'is not a Standard Schema. Give one of Zod, Valibot or ArkType.',
    )
    .optional(),
  build: z.custom(isFunction, 'is not a function that describes the container.'),
});

const words = z.array(field.text);
const permissions = z.array(
  z.strictObject({
    apiGroups: words.min(1),
    resources: words.min(1),
    verbs: words.min(1),
    resourceNames: words.optional(),
  }),
);

/** What a definition's `build` returns. */
export const partsSchema = z
  .strictObject({
    command: words,
    args: words,
    env: z.array(envVar),
    ports: z.array(
      z.strictObject({
        name: portName,
        port: field.port,
        protocol: z.enum(['TCP', 'UDP']).default('TCP'),
        servicePort: field.port.optional(),
        hostPort: field.port.optional(),
      }),
    ),
    healthCheck: z.strictObject({ port: z.string(), path: field.matching(/^\//, 'does not start with /.').optional() }),
    files: z.record(
      field.matching(/^[A-Za-z0-9](?:[\w.-]{0,61}[A-Za-z0-9])?$/, 'is not a file name such as app.conf.'),
      field.text,
    ),
    volumes: z.array(volume),
    volumeMounts: z.array(volumeMount),
    clusterPermissions: permissions,
    namespacePermissions: permissions,
    securityContext: z
      .strictObject({
        privileged: z.boolean(),
        runAsUser: z.int().min(0),
        runAsGroup: z.int().min(0),
        readOnlyRootFilesystem: z.boolean(),
        allowPrivilegeEscalation: z.boolean(),
        capabilities: z.strictObject({ add: words }),
      })
      .partial(),
    hostNetwork: z.boolean(),
    hostPID: z.boolean(),
    runtime: z.enum(['go']),
    objects: z.record(
      z.string(),
      z.looseObject({
        apiVersion: z.string(),
        kind: z.string(),
        metadata: z.looseObject({
          name: z.string(),
          namespace: field.dnsLabel.optional(),
          labels: field.labels.optional(),
          annotations: field.annotations.optional(),
        }),
      }),
    ),
  })
  .partial();

export type Parts = z.output<typeof partsSchema>;
export type DefinedSettings = z.output<typeof definedAddonSchema> & {
  kind: 'Deployment' | 'DaemonSet';
  settings?: unknown;
};
