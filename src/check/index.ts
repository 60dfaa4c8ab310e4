import { type Manifest, readManifests } from '../kube/manifests';
import { InputError, mapTogether, refuse } from '../kube/problems';
import { checkObjects } from './check';
import type { CheckOptions, CheckReport } from './report';

export type { CheckOptions, CheckReport, Finding, NodeGroup, Verdict, WorkloadReport } from './report';

function read(name: string, input: string | readonly object[]): Manifest[] {
  if (typeof input === 'string') return readManifests([{ name, text: input }]);
  if (typeof input !== 'object') return refuse('must be YAML or JSON text, or an array of objects.', { file: name });
  // Through JSON, so that objects are read just as a file is, and the caller's own are never touched.
  try {
    return readManifests([{ name, text: JSON.stringify(input) }]).map(({ object }) => ({ object }));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.problems.map(({ line, ...problem }) => problem));
  }
}

/**
 * Says where each workload's pods can run and what will go wrong, before anything is applied.
 *
 * @param manifests - What will be applied: YAML or JSON text, or objects.
 * @param snapshot - The cluster, in the same forms: any `kubectl get -o json` output that includes the nodes.
 * @throws InputError if either cannot be read, the manifests are empty or the snapshot has no nodes.
 */
export function checkManifests(
  manifests: string | readonly object[],
  snapshot: string | readonly object[],
  options: CheckOptions = {},
): CheckReport {
  const [wanted = [], live = []] = mapTogether(Object.entries({ manifests, snapshot }), ([name, input]) =>
    read(name, input),
  );
  return checkObjects(wanted, live, options);
}
