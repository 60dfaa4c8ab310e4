import { isRecord, type Path, valueAt } from '../../kube/json';
import { podTemplatePath, templatePathsOf } from '../../kube/pod-spec';
import { Diagnostics, InputError, type Problem, refuse } from '../../kube/problems';
import { matchesSelector } from '../../kube/selectors';
import type { KubeObject, Labels } from '../../kube/types';
import { suggest } from '../../schema/explain';
import type { PlaceSettings } from './schema';

const MOST_CHOICES_SHOWN = 20;

export const nameOf = (object: KubeObject): string => String(valueAt(object, ['metadata', 'name']) ?? '');
export const namespaceOf = (object: KubeObject): string => String(valueAt(object, ['metadata', 'namespace']) ?? '');

/** `Deployment kube-system/coredns`. */
export function titleOf(object: KubeObject): string {
  return `${object.kind} ${[namespaceOf(object), nameOf(object)].filter(Boolean).join('/')}`.trim();
}

export function labelsAt(object: KubeObject, path: Path): Labels {
  const labels = valueAt(object, [...path, 'metadata', 'labels']);
  return isRecord(labels) ? (labels as Labels) : {};
}

const isOfKind = (object: KubeObject, kind: string): boolean => kind.toLowerCase() === object.kind.toLowerCase();

export function matchesSelection(object: KubeObject, { kinds, names, labels }: PlaceSettings): boolean {
  return (
    (kinds?.some((kind) => isOfKind(object, kind)) ?? true) &&
    (names?.includes(nameOf(object)) ?? true) &&
    matchesSelector(labelsAt(object, []), { matchLabels: labels })
  );
}

/** Only its operator knows whether a custom resource takes every field of a pod, so its kind has to be asked for. */
export function isSelected(object: KubeObject, settings: PlaceSettings): boolean {
  if (!matchesSelection(object, settings)) return false;
  return !!podTemplatePath(object) || (!!settings.kinds && templatePathsOf(object).length > 0);
}

function hint(word: string, found: readonly string[]): string {
  const choices = [...new Set(found)].filter(Boolean);
  const text = choices.length > 0 ? suggest(word, choices) : 'There is none in the input.';
  return choices.length > MOST_CHOICES_SHOWN && text.startsWith('Use') ? 'Check the spelling.' : text;
}

/** Given all the objects, refuses a selection that misses, and returns warnings. Paths lead into the options. */
export function checkSelection(objects: readonly KubeObject[], settings: PlaceSettings): Problem[] {
  if (objects.length === 0) refuse('The input holds no Kubernetes object. Give manifests, or kubectl get -o yaml.');
  const { kinds, names, labels } = settings;
  const workloads = objects.filter((object) => templatePathsOf(object).length > 0);
  const selected = workloads.filter((object) => isSelected(object, settings));
  const diagnostics = new Diagnostics();

  for (const kind of kinds ?? []) {
    if (workloads.some((object) => isOfKind(object, kind))) continue;
    const choices = workloads.map((object) => object.kind);
    diagnostics[selected.length > 0 ? 'warn' : 'error'](['kinds'], `no workload is a ${kind}. ${hint(kind, choices)}`);
  }
  for (const name of names ?? []) {
    if (selected.some((object) => nameOf(object) === name)) continue;
    const namesake = workloads.find((object) => nameOf(object) === name);
    const message = !namesake
      ? `no workload is named ${JSON.stringify(name)}. ${hint(name, workloads.map(nameOf))}`
      : matchesSelection(namesake, settings)
        ? `${titleOf(namesake)} is a custom resource. To place it, also select the kind ${namesake.kind}.`
        : `${titleOf(namesake)} is not of the selected kinds and labels. Widen the selection, or remove the name.`;
    diagnostics.error(['names'], message);
  }
  if (selected.length === 0 && diagnostics.errors.length === 0) {
    if (!labels) diagnostics.warn([], 'The input holds no built-in workload, so nothing was placed.');
    else
      diagnostics.error(['labels'], "no workload has all these labels. Use the object's own, not those of its pods.");
  }
  if (diagnostics.errors.length > 0) throw new InputError(diagnostics.errors);
  return diagnostics.warnings;
}
