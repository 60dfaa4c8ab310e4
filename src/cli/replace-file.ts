import { randomUUID } from 'node:crypto';
import { open, realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';

/**
 * Replaces a file's content at once or not at all, keeping its mode, its owner and any symlink to it.
 * (write-file-atomic does not check for a short write, so a full disk leaves the file cut off.)
 */
export async function replaceFile(path: string, text: string): Promise<void> {
  const target = await realpath(path);
  const { mode, uid, gid } = await stat(target);
  const temporary = join(dirname(target), `.kube-addons-${randomUUID()}.tmp`);
  const file = await open(temporary, 'wx', 0o600);
  try {
    try {
      await file.writeFile(text);
      await file.chown(uid, gid).catch((error: NodeJS.ErrnoException) => {
        // Only root may give a file away.
        if (error.code !== 'EPERM' && error.code !== 'EINVAL') throw error;
      });
      await file.chmod(mode);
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
