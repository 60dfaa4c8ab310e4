import { isRecord, valueAt } from '../../kube/json';
import { allContainers } from '../../kube/pod-spec';
import type { Check } from './subject';

// The API server allows 256 KiB of annotations, and client-side apply stores the whole object in one.
const MOST_ANNOTATION_KIB = 200;

export const checkSelector: Check = ({ object, podLabels }, { diagnostics }) => {
  const selector = valueAt(object, ['spec', 'selector', 'matchLabels']);
  for (const [key, value] of Object.entries(isRecord(selector) ? selector : {})) {
    if (podLabels[key] !== value)
      diagnostics.error([], `the pods lack ${key}=${String(value)}, which their selector needs.`);
  }
};

export const checkVolumes: Check = ({ pod }, { diagnostics }) => {
  const names = (pod.volumes ?? []).map(({ name }) => name);
  for (const name of names.filter((it, index) => names.indexOf(it) < index)) {
    diagnostics.error(['volumes'], `the pod already has a volume named ${name}. Choose another name.`);
  }
  for (const { volumeMounts = [] } of allContainers(pod)) {
    volumeMounts.forEach(({ name, mountPath }, index) => {
      if (!names.includes(name)) diagnostics.error(['volumeMounts'], `no volume is named ${name}. Add it to volumes.`);
      if (volumeMounts.findIndex((other) => other.mountPath === mountPath) < index) {
        diagnostics.error(['volumeMounts'], `something is already mounted at ${mountPath}. Choose another path.`);
      }
    });
  }
};

export const checkAnnotationSize: Check = ({ object }, { diagnostics }) => {
  const annotations = valueAt(object, ['spec', 'template', 'metadata', 'annotations']) ?? {};
  const kib = Math.ceil(Buffer.byteLength(JSON.stringify(annotations)) / 1024);
  if (kib > MOST_ANNOTATION_KIB) {
    diagnostics.error(
      [],
      `the pod's annotations, which hold its configuration files, come to ${kib} KiB; the limit is ${MOST_ANNOTATION_KIB}. ` +
        'Keep large files in a ConfigMap of your own, and mount it with volumes and volumeMounts.',
    );
  }
};
