import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buildSync } from 'esbuild';
import { renderConfig, toYaml } from '../../../src';
import { tempFolder } from '../../support/cli';
import { ROOT, runIn } from '../../support/project';

const EXAMPLES = join(ROOT, 'examples');

// Writes the inputs that a Pulumi program registers to dist, with the names that the provider would make up.
const UNDER_PULUMI_MOCKS = `
const items = [];
const newResource = ({ name, inputs }) => {
  const state = { ...inputs, metadata: { name, ...inputs.metadata } };
  if (inputs.kind) items.push(state);
  return { id: name, state };
};
require('@pulumi/pulumi').runtime.setMocks({ newResource, call: () => ({}) }).then(() => require('./main.js'));
process.on('exit', () => {
  fs.mkdirSync('dist');
  fs.writeFileSync('dist/inputs.json', JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
});`;

/** The example's own text, with only its Kubernetes version changed. */
function forVersion(path: string, version: string) {
  const text = readFileSync(path, 'utf8');
  return text.includes('kubernetesVersion')
    ? text.replace(/kubernetesVersion: ['"][\d.]+['"]/g, `kubernetesVersion: "${version}"`)
    : text.replace('distribution:', `kubernetesVersion: "${version}", distribution:`);
}

function runProgram(path: string, version: string): string[] {
  const folder = tempFolder();
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  const entries = { 'kube-addons': '', 'kube-addons/cdk8s': 'cdk8s', 'kube-addons/pulumi': 'pulumi' };
  buildSync({
    stdin: { contents: forVersion(path, version), loader: 'ts', resolveDir: dirname(path) },
    outfile: join(folder, 'main.js'),
    alias: Object.fromEntries(
      Object.entries(entries).map(([name, inner]) => [name, join(ROOT, 'src', inner, 'index.ts')]),
    ),
    bundle: true,
    packages: 'external',
    platform: 'node',
  });
  const { stdout } = runIn(folder, 'node', ...(path.includes('pulumi') ? ['-e', UNDER_PULUMI_MOCKS] : ['main.js']));
  if (!existsSync(join(folder, 'dist'))) return [stdout];
  return readdirSync(join(folder, 'dist')).map((file) => readFileSync(join(folder, 'dist', file), 'utf8'));
}

export const EXAMPLE_NAMES = readdirSync(EXAMPLES).filter((name) => !name.includes('.'));

/** What an example gives for a Kubernetes version: one text for each cluster. */
export function manifestsOf(example: string, version: string): string[] {
  const entry = readdirSync(join(EXAMPLES, example)).find((name) => /^(addons\.yaml|main\.ts|index\.ts)$/.test(name));
  const path = join(EXAMPLES, example, entry!);
  return path.endsWith('.ts') ? runProgram(path, version) : [toYaml(renderConfig(forVersion(path, version)).objects)];
}
