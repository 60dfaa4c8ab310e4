import * as z from 'zod';
import { deferred } from '../schema/deferred';
import * as field from '../schema/fields';

// Kubernetes shapes that pass through to the pod. Their own keys are checked, so that a typo is not dropped unseen.

const passedOn = z.record(z.string(), z.unknown()).optional();

export const envVar = deferred(() =>
  z
    .strictObject({
      name: field.matching(/^[A-Za-z_][\w.-]*$/, 'is not the name of an environment variable.'),
      value: field.text.optional(),
      valueFrom: passedOn,
    })
    .meta({ id: 'EnvVar', description: 'A Kubernetes environment variable.' }),
);

// prettier-ignore
const VOLUME_SOURCES = [
  'configMap', 'csi', 'downwardAPI', 'emptyDir', 'ephemeral', 'hostPath', 'image', 'nfs',
  'persistentVolumeClaim', 'projected', 'secret',
] as const;

const sources = Object.fromEntries(VOLUME_SOURCES.map((source) => [source, passedOn]));

export const volume = deferred(() =>
  z
    .strictObject({ name: field.dnsLabel, ...(sources as Record<(typeof VOLUME_SOURCES)[number], typeof passedOn>) })
    .meta({ id: 'Volume', description: 'A Kubernetes volume.' }),
);

export const volumeMount = deferred(() =>
  z
    .strictObject({
      name: field.dnsLabel,
      mountPath: field.line,
      readOnly: z.boolean().optional(),
      recursiveReadOnly: z.enum(['Disabled', 'IfPossible', 'Enabled']).optional(),
      subPath: field.line.optional(),
      subPathExpr: field.line.optional(),
      mountPropagation: z.enum(['None', 'HostToContainer', 'Bidirectional']).optional(),
    })
    .meta({ id: 'VolumeMount', description: 'A Kubernetes volume mount.' }),
);

// What the API server asks of the values that are passed on. `api-rules.ts` holds finished objects to these.

const some = <T extends z.ZodRawShape>(shape: T) => z.strictObject(shape).partial();
const word = z.string().min(1);
const optional = z.boolean();
const mode = z.int().min(0).max(0o777);
const anyMap = z.looseObject({});

export const portName = field.matching(
  /^(?=.{1,15}$)(?=.*[a-z])[a-z0-9]+(?:-[a-z0-9]+)*$/,
  'is not a valid port name. Use up to 15 lower-case letters, digits and single inner hyphens.',
);

export const relativePath = field.matching(
  /^(?!\/)(?!(?:.*\/)?\.\.(?:\/|$))./s,
  'is not a path inside the volume. Use no leading / and no "..".',
);

export const envSource = deferred(() => {
  const keyRef = some({ optional }).extend({
    name: field.objectName,
    key: field.matching(/^(?!\.$|\.\.)[\w.-]{1,253}$/, 'is not a valid key. Use letters, digits, "-", "_" and ".".'),
  });
  const fieldPath = field.matching(
    /^(?:metadata\.(?:name|namespace|uid|(?:labels|annotations)\['.+'\])|spec\.(?:nodeName|host|serviceAccountName)|status\.(?:host|pod)IPs?)$/,
    'is not a field that a variable can take, such as metadata.name, spec.nodeName or status.podIP.',
  );
  const resource = field.matching(
    /^(?:requests|limits)\.(?:cpu|memory|ephemeral-storage|hugepages-.+)$/,
    'is not a resource, such as limits.memory.',
  );
  return some({
    configMapKeyRef: keyRef,
    secretKeyRef: keyRef,
    fieldRef: some({ apiVersion: z.enum(['v1', '']) }).extend({ fieldPath }),
    resourceFieldRef: some({ containerName: z.string(), divisor: z.unknown() }).extend({ resource }),
    fileKeyRef: anyMap,
  });
});

const items = z.array(some({ mode }).extend({ key: word, path: relativePath }));
// prettier-ignore
const HOST_PATH_TYPES = ['', 'DirectoryOrCreate', 'Directory', 'FileOrCreate', 'File', 'Socket', 'CharDevice', 'BlockDevice'];

/** Loose, since a patch may bring a kind of volume that no prop takes. */
export const volumeSource = z
  .looseObject({
    configMap: some({ items, defaultMode: mode, optional }).extend({ name: word }),
    secret: some({ items, defaultMode: mode, optional }).extend({ secretName: word }),
    emptyDir: deferred(() => some({ medium: z.string(), sizeLimit: field.quantity.or(z.literal([0, '0'])) })),
    hostPath: deferred(() =>
      some({ type: z.enum(HOST_PATH_TYPES) }).extend({
        path: field.matching(/^(?!(?:.*\/)?\.\.(?:\/|$))./s, 'is not a path without "..".'),
      }),
    ),
    persistentVolumeClaim: deferred(() => some({ readOnly: z.boolean() }).extend({ claimName: word })),
    nfs: deferred(() =>
      some({ readOnly: z.boolean() }).extend({
        server: word,
        path: field.matching(/^\//, 'is not an absolute path.'),
      }),
    ),
    csi: deferred(() => z.looseObject({ driver: word })),
    ephemeral: deferred(() =>
      z.strictObject({
        volumeClaimTemplate: z.looseObject({
          spec: z.looseObject({ accessModes: z.array(word).min(1), resources: anyMap }),
        }),
      }),
    ),
    downwardAPI: deferred(() => some({ defaultMode: mode, items: z.array(z.looseObject({ path: relativePath })) })),
    projected: deferred(() => some({ defaultMode: mode, sources: z.array(anyMap) })),
  })
  .partial();
