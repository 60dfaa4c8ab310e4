import type { Path } from '../../kube/json';
import type { Diagnostics } from '../../kube/problems';
import { parseQuantity } from '../../kube/quantity';
import type { PodSpec, ResourceRequirements } from '../../kube/types';

function equalize(
  have: ResourceRequirements | undefined,
  owner: string,
  path: Path,
  diagnostics: Diagnostics,
): ResourceRequirements | undefined {
  let resources = have;
  const lacking = [];
  for (const name of ['cpu', 'memory']) {
    const [request, limit] = (['requests', 'limits'] as const).map((side) => {
      const written = have?.[side]?.[name] ?? 0;
      const amount = parseQuantity(written) ?? -1n;
      if (amount < 0n) diagnostics.error([...path, side, name], 'is not a quantity, such as 250m or 170Mi.');
      return { written, amount };
    });
    if (!request || !limit || request.amount < 0n || limit.amount < 0n) continue;
    if (request.amount === limit.amount) {
      if (limit.amount === 0n) lacking.push(name);
    } else if (limit.amount === 0n) {
      resources = { ...resources, limits: { ...resources?.limits, [name]: request.written } };
    } else if (request.amount < limit.amount) {
      // Lowering the limit instead could get the container killed.
      resources = { ...resources, requests: { ...resources?.requests, [name]: limit.written } };
    } else {
      diagnostics.error([...path, 'requests', name], `is above its limit of ${limit.written}. Make them equal.`);
    }
  }
  if (lacking.length > 0) {
    diagnostics.warn(
      path,
      `${owner} has no request or limit for ${lacking.join(' or ')}, so the pod is not guaranteed. Give it one.`,
    );
  }
  return resources;
}

/** Resources whose requests equal their limits, each with its path. */
export function guaranteedResources(pod: PodSpec, podPath: Path, diagnostics: Diagnostics): [Path, unknown][] {
  // Where a pod has resources of its own, they alone decide its class.
  const hasOwn = Object.keys({ ...pod.resources?.requests, ...pod.resources?.limits }).length > 0;
  const holders = hasOwn
    ? [{ owner: 'the pod', path: podPath, have: pod.resources }]
    : (['initContainers', 'containers'] as const).flatMap((list) =>
        (pod[list] ?? []).map(({ name, resources }, index) => ({
          owner: `the container ${name}`,
          path: [...podPath, list, index],
          have: resources,
        })),
      );
  return holders.map(({ owner, path, have }) => [
    [...path, 'resources'],
    equalize(have, owner, [...path, 'resources'], diagnostics),
  ]);
}
