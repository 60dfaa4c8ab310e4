import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { open, realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';

/**
 * Writes a file at once or not at all. One that exists keeps its mode, its owner and any symlink to it.
 * (write-file-atomic does not check for a short write, so a full disk leaves the file cut off.)
 */
export async function replaceFile(path: string, text: string): Promise<void> {
  const old = existsSync(path) ? await stat(path) : undefined;
  const target = old ? await realpath(path) : path;
  const temporary = join(dirname(target), `.kube-addons-${randomUUID()}.tmp`);
  const file = await open(temporary, 'wx', old && 0o600);
  try {
    try {
      await file.writeFile(text);
      if (old) {
        await file.chown(old.uid, old.gid).catch((error: NodeJS.ErrnoException) => {
          // Only root may give a file away.
          if (error.code !== 'EPERM' && error.code !== 'EINVAL') throw error;
        });
        await file.chmod(old.mode);
      }
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(temporary, target);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
}
