// For suites that need the real kubectl, Helm or kustomize, but no cluster.
import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { buildSync } from 'esbuild';
import { tempFolder } from '../../support/cli';
import { ROOT } from '../../support/project';
import { DEFAULT_VERSION } from '../harness/local-cluster';
import { programPath, TOOLS_FOLDER } from '../harness/programs';

/** Bundles the command from its sources into a folder, and returns that folder. */
export function bundleCommand(): string {
  const outfile = join(tempFolder(), 'kube-addons');
  const [banner, define] = [{ js: '#!/usr/bin/env node' }, { PACKAGE_VERSION: '"0"' }];
  buildSync({ entryPoints: [join(ROOT, 'src/cli/bin.ts')], bundle: true, platform: 'node', banner, define, outfile });
  chmodSync(outfile, 0o755);
  return dirname(outfile);
}

/** Returns a shell with `kubectl`, `helm`, `kustomize` and `kube-addons`, an empty home folder and no kubeconfig. */
export function useOfflineTools() {
  const HOME = tempFolder();
  let folders: string[];
  beforeAll(() => {
    execFileSync(join(__dirname, '../harness/scripts/install.sh'), [DEFAULT_VERSION]);
    folders = [
      bundleCommand(),
      join(TOOLS_FOLDER, `k8s-${DEFAULT_VERSION}/bin`),
      dirname(programPath('kustomize')),
      dirname(process.execPath),
      '/usr/bin',
      '/bin',
    ];
  });
  return (line: string, { input = '' as string | Buffer, cwd = HOME, helm = 3 as 3 | 4 } = {}) => {
    const PATH = [dirname(programPath(`helm-${helm}`)), ...folders].join(delimiter);
    const options = { input, cwd, env: { HOME, PATH }, encoding: 'utf8', maxBuffer: 2 ** 28 } as const;
    const { status, stdout, stderr } = spawnSync('bash', ['--norc', '-o', 'pipefail', '-c', line], options);
    return { status, stdout, stderr };
  };
}
