import { withValueAt } from '../../kube/json';
import { formatProblem, InputError, mapTogether, type Problem, refuse } from '../../kube/problems';
import type { KubeObject } from '../../kube/types';
import type { Source } from '../../kube/yaml/read';
import { type Document, documentsOf, type Found, locate, locating, objectsIn } from './documents';
import { type Edit, placeObject, readPlaceOptions } from './object';
import { rewrite } from './rewrite';
import type { PlaceOptions, PlaceSettings } from './schema';
import { checkSelection } from './selection';

const TEXT_NAME = 'manifests';

/** A function's argument as documents, whether it is text or objects. */
export function documentsOfInput(manifests: string | readonly object[]): Document[] {
  if (typeof manifests === 'string') return documentsOf({ name: TEXT_NAME, text: manifests });
  return Array.isArray(manifests)
    ? [{ value: manifests }]
    : refuse('Give manifests as text or as an array of objects.');
}

/** The objects of all the documents, once the selection is known to find something in them. */
export function findObjects(documents: readonly Document[], settings: PlaceSettings, warnings: Problem[]): Found[] {
  const strangers: Problem[] = [];
  const found = documents.flatMap((document) => objectsIn(document, strangers));
  if (found.length === 0 && strangers.length > 0) throw new InputError(strangers);
  const objects = found.map(({ object }) => object);
  for (const warning of [...strangers, ...checkSelection(objects, settings)]) warnings.push(warning);
  return found;
}

export function editsFor({ object, document, path }: Found, settings: PlaceSettings, warnings: Problem[]): Edit[] {
  const placed = locating(document, path, () => placeObject(object, settings));
  warnings.push(...placed.warnings.map((warning) => locate(document, path, warning)));
  return placed.edits;
}

/** Returns the new value of a document, which is the same value where nothing changed. */
function placeDocuments(documents: readonly Document[], settings: PlaceSettings, warnings: Problem[]) {
  const values = new Map(documents.map((document) => [document, document.value]));
  mapTogether(findObjects(documents, settings, warnings), (found) => {
    for (const { path, value } of editsFor(found, settings, warnings)) {
      values.set(found.document, withValueAt(values.get(found.document), [...found.path, ...path], value));
    }
  });
  return (document: Document): unknown => values.get(document);
}

/** Each text with its workloads placed. The selection is judged over all of them together. */
export function placeSources(sources: readonly Source[], settings: PlaceSettings, warnings: Problem[]): string[] {
  const files = mapTogether(sources, (source) => ({ source, documents: documentsOf(source) }));
  const all = files.flatMap(({ documents }) => documents);
  const valueOf = placeDocuments(all, settings, warnings);
  return mapTogether(files, ({ source, documents }) => rewrite(source, documents, documents.map(valueOf)));
}

/**
 * Adds placement to the workloads in YAML or JSON text. Only the fields that placement sets change: every other byte
 * stays. Throws an `InputError`.
 */
export function placeManifests(text: string, options: PlaceOptions): { text: string; warnings: string[] };
/** Adds placement to the workloads among objects, which are not modified. Throws an `InputError`. */
export function placeManifests<T extends object = KubeObject>(
  objects: readonly T[],
  options: PlaceOptions,
): { objects: T[]; warnings: string[] };
export function placeManifests(
  manifests: string | readonly object[],
  options: PlaceOptions,
): { text?: string; objects?: unknown; warnings: string[] } {
  const { settings, warnings } = readPlaceOptions(options);
  if (typeof manifests === 'string') {
    const [text] = placeSources([{ name: TEXT_NAME, text: manifests }], settings, warnings);
    return { text, warnings: warnings.map(formatProblem) };
  }
  const documents = documentsOfInput(manifests);
  const objects = documents.flatMap(placeDocuments(documents, settings, warnings));
  return { objects, warnings: warnings.map(formatProblem) };
}
