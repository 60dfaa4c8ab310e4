import { withValueAt } from '../../kube/json';
import { formatProblem, mapProblems, mapTogether, type Problem, refuse, throwIfAny } from '../../kube/problems';
import type { KubeObject } from '../../kube/types';
import { type Document, documentsOf, type FoundObject, locate, objectsIn } from '../../manifests/objects';
import type { Source } from '../../manifests/text';
import { writeValues } from '../../manifests/write-values';
import { type Edit, placeObject, readPlaceOptions } from './object';
import type { PlaceOptions, PlaceSettings } from './schema';
import { checkSelection } from './selection';

const TEXT_NAME = 'manifests';

/** A function's argument as documents, whether it is text or objects. */
export function documentsOfInput(manifests: string | readonly object[]): Document[] {
  if (typeof manifests === 'string') return documentsOf({ name: TEXT_NAME, text: manifests });
  return Array.isArray(manifests)
    ? [{ value: manifests }]
    : refuse('wrong-type', 'Give manifests as text or as an array of objects.');
}

/** The objects of all the documents, once the selection is known to find something in them. */
export function findObjects(
  documents: readonly Document[],
  settings: PlaceSettings,
  warnings: Problem[],
): FoundObject[] {
  const nonObjects: Problem[] = [];
  const found = documents.flatMap((document) => objectsIn(document, nonObjects));
  if (found.length === 0) throwIfAny(nonObjects);
  const objects = found.map(({ object }) => object);
  for (const warning of [...nonObjects, ...checkSelection(objects, settings)]) warnings.push(warning);
  return found;
}

export function editsFor(
  { object, document, path }: FoundObject,
  settings: PlaceSettings,
  warnings: Problem[],
): Edit[] {
  const placed = mapProblems(
    () => placeObject(object, settings),
    (problem) => locate(document, path, problem),
  );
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
  return mapTogether(files, ({ source, documents }) =>
    writeValues(
      source,
      documents.map((document) => ({ was: document.value, now: valueOf(document) })),
    ),
  );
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
