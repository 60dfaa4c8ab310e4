import { isRecord, type Path } from './json';
import { mapTogether, refuse } from './problems';
import type { KubeObject } from './types';
import { KUBECTL_SCHEMA, readDocuments, type Source, type YamlDocument } from './yaml/read';

/** An object, and the way back to where it was written. */
export interface Manifest {
  object: KubeObject;
  file?: string;
  lineAt?(path: Path): number;
}

export function isKubeObject(value: unknown): value is KubeObject {
  return isRecord(value) && typeof value.kind === 'string' && typeof value.apiVersion === 'string';
}

/** Whatever stands where an object should, with arrays and lists flattened and nulls skipped. */
export function itemsIn(value: unknown, path: Path = [], implied?: object): { item: unknown; path: Path }[] {
  if (value === null) return [];
  if (Array.isArray(value)) return value.flatMap((item, index) => itemsIn(item, [...path, index], implied));
  const item: unknown = implied && isRecord(value) ? { ...implied, ...value } : value;
  if (!isKubeObject(item) || !item.kind.endsWith('List') || !('items' in item)) return [{ item, path }];
  // The API server's own lists, such as NodeList, leave the kind off their items.
  const kind = item.kind.slice(0, -'List'.length);
  return itemsIn(item.items, [...path, 'items'], kind ? { apiVersion: item.apiVersion, kind } : undefined);
}

/** Without `lineAt`, a problem is placed by its path. */
function manifestsIn(value: unknown, file: string, lineAt?: YamlDocument['lineAt']): Manifest[] {
  return mapTogether(itemsIn(value), ({ item, path }) => {
    const fail = (message: string): never =>
      refuse(message, lineAt ? { file, line: lineAt(path) } : { path: [file, ...path] });
    if (!isKubeObject(item)) {
      return fail('is not a Kubernetes object: it needs apiVersion and kind. Give manifests, or kubectl get -o yaml.');
    }
    const metadata: Record<string, unknown> = isRecord(item.metadata) ? item.metadata : {};
    const name = metadata.name ?? metadata.generateName;
    if (typeof name !== 'string') return fail(`this ${item.kind} has no metadata.name. Give it one, as text.`);
    const object = metadata.name === name ? item : { ...item, metadata: { ...metadata, name } };
    return lineAt ? { object, file, lineAt: (inner: Path) => lineAt([...path, ...inner]) } : { object };
  });
}

/**
 * Charts often repeat a label, and kubectl takes the last. But a repeated `kind` comes from files that were joined
 * without `---`, where taking the last would drop an object unseen, so such a text is held to the strict rule.
 */
function documentsIn(source: Source): YamlDocument[] {
  const documents = readDocuments(source, KUBECTL_SCHEMA, { lastKeyWins: true });
  const kinds = source.text.match(/^\ufeff?kind:/gm)?.length ?? 0;
  return kinds > documents.filter(({ value }) => value !== null).length ? readDocuments(source) : documents;
}

/** Reads manifests or snapshots: any YAML or JSON, with lists flattened and empty documents skipped. */
export function readManifests(sources: readonly Source[]): Manifest[] {
  return mapTogether(sources, (source) =>
    mapTogether(documentsIn(source), ({ value, lineAt }) => manifestsIn(value, source.name, lineAt)),
  ).flat(2);
}

/** Reads the argument of a public function, which `name` stands for in messages. Objects are copied, and have no lines. */
export function readTextOrObjects(name: string, input: string | readonly object[]): Manifest[] {
  if (typeof input === 'string') return readManifests([{ name, text: input }]);
  if (typeof input !== 'object') return refuse('must be YAML or JSON text, or an array of objects.', { path: [name] });
  // Through JSON, so that objects meet the same limits as a file.
  return readDocuments({ name, text: JSON.stringify(input) }).flatMap(({ value }) => manifestsIn(value, name));
}
