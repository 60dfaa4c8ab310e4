import { valueAt } from '../../kube/json';
import { mapProblems, type Problem, refuse } from '../../kube/problems';
import { documentsOf } from '../../manifests/objects';
import type { Source } from '../../manifests/text';
import { readPlaceOptions } from './object';
import type { PlaceOptions, PlaceSettings } from './schema';

/** The options in the ResourceList that kustomize gives a function: the `spec` of the transformer's own file. */
export function readFunctionOptions(source: Source): { settings: PlaceSettings; warnings: Problem[] } {
  const list = documentsOf(source)[0]?.value;
  if (valueAt(list, ['kind']) !== 'ResourceList') {
    const message = 'is not a ResourceList. Run this through kustomize, or leave out --kustomize-function.';
    refuse('not-an-object', message, { file: source.name });
  }
  const config = valueAt(list, ['functionConfig']);
  const file = `transformer ${String(valueAt(config, ['metadata', 'name']) ?? 'config')}`;
  const inSpec = (problem: Problem): Problem => ({ ...problem, file, path: ['spec', ...problem.path] });
  const { settings, warnings } = mapProblems(
    () => readPlaceOptions((valueAt(config, ['spec']) ?? {}) as PlaceOptions),
    inSpec,
  );
  return { settings, warnings: warnings.map(inSpec) };
}
