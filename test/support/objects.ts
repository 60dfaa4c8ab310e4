import { formatProblem, InputError } from '../../src/kube/problems';

/** The one object of a kind, and of a name if several have that kind. */
export function only(result: { objects: readonly any[] }, kind: string, name?: string): any {
  const found = result.objects.filter((it) => it.kind === kind && (name === undefined || it.metadata.name === name));
  expect(found.map((it) => `${it.kind}/${it.metadata.name}`)).toHaveLength(1);
  return found[0];
}

export const workloadsOf = ({ objects }: { objects: readonly any[] }): any[] =>
  objects.filter(({ kind }) => kind === 'Deployment' || kind === 'DaemonSet');

/** The pod spec of an add-on's main workload. */
export const podOf = (result: { objects: readonly any[] }): any => workloadsOf(result)[0].spec.template.spec;

export const containerOf = (result: { objects: readonly any[] }): any => podOf(result).containers[0];

/** The lines of the `InputError` that a call throws; none if it succeeds. */
export function errorsOf(call: () => unknown): string[] {
  try {
    call();
    return [];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.problems.map(formatProblem);
  }
}
