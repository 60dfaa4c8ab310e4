import * as z from 'zod';
import * as field from '../schema/fields';

// Kubernetes shapes that pass through to the pod. Their own keys are checked, so that a typo is not dropped unseen.

const passedOn = z.record(z.string(), z.unknown()).optional();

export const envVar = z
  .strictObject({
    name: field.matching(/^[A-Za-z_][\w.-]*$/, 'is not the name of an environment variable.'),
    value: field.text.optional(),
    valueFrom: passedOn,
  })
  .meta({ id: 'EnvVar', description: 'A Kubernetes environment variable.' });

// prettier-ignore
const VOLUME_SOURCES = [
  'configMap', 'csi', 'downwardAPI', 'emptyDir', 'ephemeral', 'hostPath', 'image', 'nfs',
  'persistentVolumeClaim', 'projected', 'secret',
] as const;

const sources = Object.fromEntries(VOLUME_SOURCES.map((source) => [source, passedOn]));

export const volume = z
  .strictObject({ name: field.dnsLabel, ...(sources as Record<(typeof VOLUME_SOURCES)[number], typeof passedOn>) })
  .meta({ id: 'Volume', description: 'A Kubernetes volume.' });

export const volumeMount = z
  .strictObject({
    name: field.dnsLabel,
    mountPath: field.line,
    readOnly: z.boolean().optional(),
    recursiveReadOnly: z.enum(['Disabled', 'IfPossible', 'Enabled']).optional(),
    subPath: field.line.optional(),
    subPathExpr: field.line.optional(),
    mountPropagation: z.enum(['None', 'HostToContainer', 'Bidirectional']).optional(),
  })
  .meta({ id: 'VolumeMount', description: 'A Kubernetes volume mount.' });
