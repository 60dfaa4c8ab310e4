function isInstalled(name: string, load: () => unknown): boolean {
  try {
    load();
    return true;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code !== 'MODULE_NOT_FOUND') throw error;
    // Where it only lacks another package, that one is named instead: by us if it is a peer, and otherwise by Node.
    return !message.includes(`'${name}'`);
  }
}

/**
 * Names every optional peer that an entry lacks, in place of Node's "Cannot find module". Each loader is a literal
 * `require`, so that bundlers can follow it.
 */
export function requirePeers(entry: string, loaders: Record<string, () => unknown>): void {
  const missing = Object.entries(loaders).flatMap(([name, load]) => (isInstalled(name, load) ? [] : [name]));
  if (missing.length === 0) return;
  const message = `${entry} needs ${missing.join(' and ')} installed beside it. Run: npm install ${missing.join(' ')}`;
  throw Object.assign(new Error(message), { code: 'MODULE_NOT_FOUND' });
}
