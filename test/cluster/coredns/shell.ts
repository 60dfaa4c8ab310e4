import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buildSync } from 'esbuild';
import type { Cluster } from '../harness';

/** A folder of the suite's, and a way to run a line of shell in it, where `kube-addons` is the real command. */
export function shellIn(cluster: Cluster, name: string) {
  const scratch = dirname(cluster.writeFile('scratch', ''));
  const [folder, outfile] = [join(scratch, name), join(scratch, 'kube-addons.js')];
  mkdirSync(folder, { recursive: true });
  if (!existsSync(outfile)) {
    const entryPoints = [join(__dirname, '../../../src/cli/bin.ts')];
    buildSync({ entryPoints, outfile, bundle: true, platform: 'node', define: { PACKAGE_VERSION: '"0"' } });
  }
  const prelude = `set -o pipefail; kube-addons() { '${process.execPath}' '${outfile}' "$@"; }`;
  const run = (line: string) => cluster.run(['timeout', '120', 'bash', '-c', `${prelude}; ${line}`], { cwd: folder });
  return { folder, run };
}
