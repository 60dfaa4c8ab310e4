import { randomUUID } from 'node:crypto';
import { closeSync, existsSync, openSync, rmSync } from 'node:fs';
import { open, realpath, rename, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const temporaryFiles = new Set<string>();

function removeTemporary(path: string): void {
  rmSync(path, { force: true });
  temporaryFiles.delete(path);
}

function stopCleanly(signal: NodeJS.Signals): void {
  temporaryFiles.forEach(removeTemporary);
  process.off(signal, stopCleanly).kill(process.pid, signal);
}

/**
 * Writes a file at once or not at all. One that exists keeps its mode, its owner and any symlink to it.
 * (write-file-atomic does not check for a short write, so a full disk leaves the file cut off.)
 */
export async function replaceFile(path: string, content: string | Buffer): Promise<void> {
  const old = existsSync(path) ? await stat(path) : undefined;
  const target = old ? await realpath(path) : path;
  const temporary = join(dirname(target), `.kube-addons-${randomUUID()}.tmp`);
  for (const signal of SIGNALS) if (!process.listeners(signal).includes(stopCleanly)) process.on(signal, stopCleanly);
  // Made at once, so that no signal can come between making it and noting it.
  closeSync(openSync(temporary, 'wx', old && 0o600));
  temporaryFiles.add(temporary);
  try {
    const file = await open(temporary, 'r+');
    try {
      await file.writeFile(content);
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
  } finally {
    removeTemporary(temporary);
  }
}
