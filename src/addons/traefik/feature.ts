import type { SecurityContext, Volume, VolumeMount } from '../../kube/types';
import type { Roles } from '../../workload/context';
import type { Flags } from './flags';

/** What one feature, such as the dashboard, adds to the add-on. */
export interface Feature {
  flags?: Flags;
  /** Text for the file provider, by file name. */
  files?: Record<string, string>;
  /** More sources for the volume that holds those files. */
  fileSources?: object[];
  volumes?: Volume[];
  volumeMounts?: VolumeMount[];
  envFrom?: object[];
  podSecurityContext?: SecurityContext;
  objects?: Roles;
}

export function combine(features: Feature[]): Required<Feature> {
  const merged = <Key extends keyof Feature>(key: Key) =>
    Object.assign({}, ...features.map((feature) => feature[key])) as Required<Feature>[Key];
  return {
    flags: merged('flags'),
    files: merged('files'),
    fileSources: features.flatMap((feature) => feature.fileSources ?? []),
    volumes: features.flatMap((feature) => feature.volumes ?? []),
    volumeMounts: features.flatMap((feature) => feature.volumeMounts ?? []),
    envFrom: features.flatMap((feature) => feature.envFrom ?? []),
    podSecurityContext: merged('podSecurityContext'),
    objects: merged('objects'),
  };
}
