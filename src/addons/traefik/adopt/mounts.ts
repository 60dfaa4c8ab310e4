import { posix } from 'node:path';
import type { LiveWorkload } from '../../../adoption/live';
import { valueAt } from '../../../kube/json';
import type { Volume, VolumeMount } from '../../../kube/types';
import { isWithin } from '../mounts';

/** Where a path of the container really lies. */
export interface Mounted {
  mount: VolumeMount;
  volume: Volume;
  /** The path inside the volume. Empty for its top. */
  inVolume: string;
}

export const absolutePath = ({ container }: LiveWorkload, path: string): string =>
  posix.resolve('/', String(container.workingDir ?? '/'), path);

export function findMount(live: LiveWorkload, given: string): Mounted | undefined {
  const path = absolutePath(live, given);
  const [mount] = (live.container.volumeMounts ?? [])
    .filter(({ mountPath }) => isWithin(path, mountPath))
    .sort((a, b) => b.mountPath.length - a.mountPath.length);
  const volume = live.pod.volumes?.find(({ name }) => name === mount?.name);
  if (!mount || !volume) return undefined;
  const inVolume = [mount.subPath, posix.relative(mount.mountPath, path)].filter(Boolean).join('/');
  return { mount, volume, inVolume };
}

export const configMapOf = (volume: Volume): string | undefined =>
  valueAt(volume, ['configMap', 'name']) as string | undefined;

export type Item = { key: string; path: string };

/** The keys that a ConfigMap's or Secret's volume shows. Undefined where it shows all. */
export const itemsOf = (volume: Volume): Item[] | undefined =>
  valueAt(volume.configMap ?? volume.secret, ['items']) as Item[] | undefined;

/** The key of a ConfigMap or Secret that a file comes from. */
export function keyOf({ volume, inVolume }: Mounted): string | undefined {
  const items = itemsOf(volume);
  return items ? items.find(({ path }) => path === inVolume)?.key : inVolume;
}
