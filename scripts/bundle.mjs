// Bundles the command: finding and reading hundreds of modules would take longer than its work. Each subcommand has its
// own bundle, so that a run parses no code but its own.
import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { build } from 'esbuild';

const NOTICES = 'THIRD-PARTY-NOTICES.txt';
const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
const { version, bin } = manifestOf('.');
const command = bin['kube-addons'];

function noticeOf(folder) {
  const { name, version, license } = manifestOf(folder);
  const textsOf = (pattern) =>
    readdirSync(folder)
      .filter((file) => pattern.test(file))
      .sort()
      .map((file) => readFileSync(join(folder, file), 'utf8').trim());
  const files = textsOf(/^(licen[cs]e|notice|copying)\b/i);
  // Some packages keep their licence at the end of their README.
  const texts = files.length > 0 ? files : textsOf(/^readme/i).flatMap((text) => /^Copyright[^]*/m.exec(text) ?? []);
  if (texts.length === 0) throw new Error(`${name} has no licence text, so it cannot be bundled with its notice.`);
  return [`== ${name} ${version} (${license})`, ...texts].join('\n\n');
}

const entries = new Map([[resolve('src/cli/bin.ts'), basename(command)]]);

/** Gives a file of its own to each module that is loaded on demand, and to the one whose `InputError` all must share. */
const separateFiles = {
  name: 'separate-files',
  setup({ onResolve }) {
    onResolve({ filter: /^\./ }, ({ path, kind, resolveDir }) => {
      const file = `${resolve(resolveDir, path)}.ts`;
      const isOnDemand = kind === 'require-call' && existsSync(file);
      if (!isOnDemand && file !== resolve('src/kube/problems.ts')) return undefined;
      entries.set(file, `${relative('src', file).slice(0, -'.ts'.length).replaceAll(sep, '-')}.js`);
      return { path: `./${entries.get(file)}`, external: true };
    });
  },
};

const inputs = [];
for (const [entry, name] of entries) {
  const outfile = join(dirname(command), name);
  const licences = `// Holds code from other packages. Their licences are in ${NOTICES}, beside this file.`;
  const { metafile } = await build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    minify: true,
    platform: 'node',
    target: 'node20',
    logLevel: 'warning',
    banner: { js: name === basename(command) ? `#!/usr/bin/env node\n${licences}` : licences },
    define: { PACKAGE_VERSION: JSON.stringify(version) },
    plugins: [separateFiles],
    metafile: true,
  });
  inputs.push(...Object.keys(metafile.inputs));
}
chmodSync(command, 0o755);

const folders = inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
const notices = [...new Set(folders)].sort().map(noticeOf);
writeFileSync(join(dirname(command), NOTICES), `${notices.join('\n\n\n')}\n`);
