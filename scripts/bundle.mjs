// Bundles the command into one file: finding and reading hundreds of modules would take longer than its work.
import { chmodSync, readFileSync } from 'node:fs';
import { build } from 'esbuild';

const { version, bin } = JSON.parse(readFileSync('package.json', 'utf8'));

await build({
  entryPoints: ['src/cli/bin.ts'],
  outfile: bin['kube-addons'],
  bundle: true,
  minify: true,
  platform: 'node',
  target: 'node20',
  banner: { js: '#!/usr/bin/env node' },
  define: { PACKAGE_VERSION: JSON.stringify(version) },
  logLevel: 'warning',
});
chmodSync(bin['kube-addons'], 0o755);
