import { existsSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { formatProblem, mapTogether, refuse, throwIfAny } from '../kube/problems';
import type { Source } from '../manifests/text';
import { findFiles } from './file-tree';
import { type Io, printWarnings } from './io';
import { readSources, STANDARD_INPUT } from './sources';

const isKustomization = (path: string): boolean => /^kustomization(?:\.ya?ml)?$/i.test(basename(path));
const pipeIn = (command: string): string => `Pipe in the output of ${command}, with - as the file.`;

function manifestsIn(folder: string, io: Io): string[] {
  const { files, errors, warnings } = findFiles([folder], 'manifests');
  const paths = files.map(({ name }) => name);
  for (const chart of paths.filter((path) => basename(path) === 'Chart.yaml').slice(0, 1)) {
    errors.push({
      id: 'not-rendered',
      file: dirname(chart),
      path: [],
      message: `is a Helm chart. ${pipeIn('helm template')}`,
    });
  }
  throwIfAny(errors);
  for (const file of paths.filter(isKustomization)) {
    const message = `is not built, so its namespace and patches are ignored. ${pipeIn('kubectl kustomize')}`;
    warnings.push({ id: 'not-rendered', file, path: [], message });
  }
  printWarnings(warnings.map(formatProblem), io);
  const manifests = paths.filter((path) => !isKustomization(path));
  if (manifests.length > 0) return manifests;
  return refuse('empty-input', 'holds no .yaml, .yml or .json file. Check the path.', { file: folder });
}

/** Reads files, standard input for `-`, and the YAML and JSON files at any depth in folders. Each is read once. */
export async function readManifestFiles(paths: readonly string[], io: Io): Promise<Source[]> {
  const isFolder = (path: string): boolean =>
    path !== STANDARD_INPUT && existsSync(path) && statSync(path).isDirectory();
  const files = mapTogether(paths, (path) => (isFolder(path) ? manifestsIn(path, io) : [path]));
  return readSources([...new Set(files.flat())], io);
}
