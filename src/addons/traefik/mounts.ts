import type { PodSpec, Volume } from '../../kube/types';

const READ_ONLY_SOURCES = ['configMap', 'secret', 'projected', 'downwardAPI', 'image'];

/** Whether `path` is `folder` or lies below it. */
export const isWithin = (path: string, folder: string): boolean =>
  `${path}/`.startsWith(`${folder.replace(/\/+$/, '')}/`);

/** How long Traefik keeps what it writes at a path. A relative one starts at the working directory. */
export function storageAt(
  { containers: [server], volumes }: PodSpec,
  path: string,
): 'read-only' | 'temporary' | 'lasting' {
  const folder = typeof server?.workingDir === 'string' ? server.workingDir.replace(/\/$/, '') : '';
  const absolute = path.startsWith('/') ? path : `${folder}/${path.replace(/^\.\//, '')}`;
  const [mount] = (server?.volumeMounts ?? [])
    .filter(({ mountPath }) => isWithin(absolute, mountPath))
    .sort((a, b) => b.mountPath.length - a.mountPath.length);
  if (!mount) return server?.securityContext?.readOnlyRootFilesystem ? 'read-only' : 'temporary';
  const volume: Partial<Volume> = volumes?.find(({ name }) => name === mount.name) ?? {};
  if (mount.readOnly || READ_ONLY_SOURCES.some((source) => volume[source])) return 'read-only';
  return volume.emptyDir || volume.ephemeral ? 'temporary' : 'lasting';
}
