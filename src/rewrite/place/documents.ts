import type { Path } from '../../kube/json';
import { isKubeObject, itemsIn } from '../../kube/manifests';
import { InputError, type Problem } from '../../kube/problems';
import type { KubeObject } from '../../kube/types';
import { KUBECTL_SCHEMA, readDocuments, type Source } from '../../kube/yaml/read';

/** A YAML document, or an array of objects that was passed in. */
export interface Document {
  value: unknown;
  file?: string;
  lineAt?(path: Path): number;
}

/** An object and where it is. */
export interface Found {
  object: KubeObject;
  document: Document;
  path: Path;
}

/** Charts often repeat a label, which Helm and kubectl accept, so a filter between the two must too. */
export function documentsOf(source: Source): Document[] {
  return readDocuments(source, KUBECTL_SCHEMA, { lastKeyWins: true }).map((it) => ({ ...it, file: source.name }));
}

/** Gives a problem in the value at a path its line or, if there is no text, its whole path. */
export function locate({ file, lineAt }: Document, path: Path, problem: Problem): Problem {
  const whole = [...path, ...problem.path];
  return lineAt ? { ...problem, file, line: lineAt(whole) } : { ...problem, path: whole };
}

export function locating<T>(document: Document, path: Path, step: () => T): T {
  try {
    return step();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.problems.map((problem) => locate(document, path, problem)));
  }
}

/** Every object in a document, lists included. Unlike `readManifests`, this lets anything else by, with a warning. */
export function objectsIn(document: Document, warnings: Problem[]): Found[] {
  return itemsIn(document.value).flatMap(({ item, path }) => {
    if (isKubeObject(item)) return { object: item, document, path };
    const message = 'is not a Kubernetes object, and was left alone. An object needs apiVersion and kind.';
    warnings.push(locate(document, path, { path: [], message }));
    return [];
  });
}
