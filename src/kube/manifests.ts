import { isRecord, type Path } from './json';
import { mapTogether, refuse } from './problems';
import type { KubeObject } from './types';
import { readDocuments, type Source, type YamlDocument } from './yaml/read';

/** An object, and the way back to where it was written. */
export interface Manifest {
  object: KubeObject;
  file?: string;
  lineAt?(path: Path): number;
}

function manifestsIn(value: unknown, path: Path, file: string, document: YamlDocument): Manifest[] {
  const fail = (message: string): never => refuse(message, { file, line: document.lineAt(path) });
  if (value === null) return [];
  if (Array.isArray(value)) {
    return mapTogether(value, (item, index) => manifestsIn(item, [...path, index], file, document)).flat();
  }
  if (!isRecord(value) || typeof value.kind !== 'string' || typeof value.apiVersion !== 'string') {
    return fail('is not a Kubernetes object: it needs apiVersion and kind. Give manifests, or kubectl get -o yaml.');
  }
  if (value.kind.endsWith('List') && 'items' in value) {
    // The API server's own lists, such as NodeList, leave the kind off their items.
    const implied = { apiVersion: value.apiVersion, kind: value.kind.slice(0, -'List'.length) };
    const items =
      Array.isArray(value.items) && implied.kind ? value.items.map((it) => ({ ...implied, ...it })) : value.items;
    return manifestsIn(items, [...path, 'items'], file, document);
  }
  const metadata = isRecord(value.metadata) ? value.metadata : {};
  const name = metadata.name ?? metadata.generateName;
  if (typeof name !== 'string') return fail(`this ${value.kind} has no metadata.name. Give it one, as text.`);
  const object = (metadata.name === name ? value : { ...value, metadata: { ...metadata, name } }) as KubeObject;
  return [{ object, file, lineAt: (inner) => document.lineAt([...path, ...inner]) }];
}

/** Reads manifests or snapshots: any YAML or JSON, with lists flattened and empty documents skipped. */
export function readManifests(sources: readonly Source[]): Manifest[] {
  return mapTogether(sources, (source) =>
    mapTogether(readDocuments(source), (document) => manifestsIn(document.value, [], source.name, document)),
  ).flat(2);
}
