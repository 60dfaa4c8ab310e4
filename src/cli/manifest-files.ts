import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { mapTogether, refuse } from '../kube/problems';
import type { Source } from '../kube/yaml/read';
import type { Io } from './io';
import { explainFileError, readSources, STANDARD_INPUT } from './sources';

const MANIFEST_NAME = /\.(?:ya?ml|json)$/i;
// These sit beside manifests, but are instructions to other tools.
const SKIPPED_NAME = /^(?:\.|node_modules$|kustomization\.ya?ml$)/i;

function filesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !SKIPPED_NAME.test(name))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return filesIn(path);
      return MANIFEST_NAME.test(entry.name) ? [path] : [];
    });
}

function expand(path: string): string[] {
  let files;
  try {
    if (path === STANDARD_INPUT || !statSync(path).isDirectory()) return [path];
    files = filesIn(path);
  } catch (error) {
    return refuse(explainFileError(error), { file: path });
  }
  return files.length > 0 ? files : refuse('holds no .yaml, .yml or .json file. Check the path.', { file: path });
}

/** Reads files, standard input for `-`, and the YAML and JSON files at any depth in folders. Each is read once. */
export async function readManifestFiles(paths: readonly string[], io: Io): Promise<Source[]> {
  return readSources([...new Set(mapTogether(paths, expand).flat())], io);
}
