import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, mapTogether, refuse } from '../kube/problems';
import type { Source } from '../kube/yaml/read';
import { type Io, printWarnings } from './io';
import { explainFileError, readSources, STANDARD_INPUT } from './sources';

const MANIFEST_NAME = /\.(?:ya?ml|json)$/i;
const SKIPPED_NAME = /^(?:\.|node_modules$)/i;
const KUSTOMIZATION = /^kustomization(?:\.ya?ml)?$/i;

function filesIn(folder: string, io: Io): string[] {
  const entries = readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !SKIPPED_NAME.test(name))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  if (entries.some(({ name }) => name === 'Chart.yaml')) {
    refuse('is a Helm chart. Pipe the output of helm template into kube-addons check -', { file: folder });
  }
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return filesIn(path, io);
    if (!KUSTOMIZATION.test(entry.name)) return MANIFEST_NAME.test(entry.name) ? [path] : [];
    const fix = 'Pipe the output of kubectl kustomize into kube-addons check -';
    printWarnings([`${path}: is not applied, so its namespace and patches do not count. ${fix}`], io);
    return [];
  });
}

function expand(path: string, io: Io): string[] {
  let files;
  try {
    if (path === STANDARD_INPUT || !statSync(path).isDirectory()) return [path];
    files = filesIn(path, io);
  } catch (error) {
    if (error instanceof InputError) throw error;
    return refuse(explainFileError(error), { file: path });
  }
  return files.length > 0 ? files : refuse('holds no .yaml, .yml or .json file. Check the path.', { file: path });
}

/** Reads files, standard input for `-`, and the YAML and JSON files at any depth in folders. Each is read once. */
export async function readManifestFiles(paths: readonly string[], io: Io): Promise<Source[]> {
  return readSources([...new Set(mapTogether(paths, (path) => expand(path, io)).flat())], io);
}
