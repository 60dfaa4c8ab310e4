import { isDeepStrictEqual } from 'node:util';
import { coreDns } from '../addons/coredns';
import { isRecord, type Path, plainCopy, startsWith, unlessEmpty, valueAt } from '../kube/json';
import { allContainers, podTemplateOf } from '../kube/pod-spec';
import { formatPath, formatProblem, InputError, type Problem } from '../kube/problems';
import type { KubeObject } from '../kube/types';
import { renderAddon } from '../workload/render';
import type { Carry, Draft, Operation, Props } from './draft';

// Without any of these, the apply would fail or DNS would answer differently.
const ESSENTIAL = ['name', 'namespace', 'selector', 'containerName', 'image', 'version', 'clusterIP', 'corefile'];
// The comparison with the live objects finds what these lose, and tries to keep it by a patch.
const COMPARED = ['resources', 'env', 'labels', 'annotations', 'podAnnotations', 'service', 'drainSeconds', 'hpa'];

// What is left out where our default says the same. `*` stands for each entry.
const OPTIONAL = [
  'name namespace selector containerName clusterRoleName serviceAccount.name serviceAccount.create replicas',
  'placement.tolerations.* placement.spread placement.priorityClassName failoverSeconds drainSeconds',
  'autoscaler.linear.* autoscaler.image autoscaler.resources hpa.minReplicas hpa.cpuPercent resources',
  'version clusterIP service.name service.type service.labels.* service.annotations.* env.* corefile',
].flatMap((line) => line.split(' ').map((path) => path.split('.')));

type Attempt =
  { roles: Record<string, KubeObject>; problems?: undefined } | { roles?: undefined; problems: readonly Problem[] };

function attempt(props: Props, { cluster }: Draft): Attempt {
  try {
    return { roles: renderAddon(coreDns, { ...props, cluster }).roles };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { problems: error.problems };
  }
}

export const render = (props: Props, { cluster }: Draft): Record<string, KubeObject> =>
  renderAddon(coreDns, { ...props, cluster }).roles;

/** A copy without the value at a path, nor the maps and lists that this empties. */
function without(value: unknown, [key, ...rest]: Path): unknown {
  if (key === undefined) return undefined;
  const kept = without(valueAt(value, [key]), rest);
  if (Array.isArray(value)) return unlessEmpty(value.toSpliced(Number(key), 1, ...(kept === undefined ? [] : [kept])));
  return isRecord(value) ? unlessEmpty({ ...value, [key]: kept }) : value;
}

function withoutProp(props: Props, path: Path): Props {
  const rest = (without(props, path) ?? {}) as Props;
  // An autoscaler with nothing left to say is still on.
  const staysOn = path[0] === 'autoscaler' && path.length > 1 && !rest.autoscaler;
  return plainCopy(staysOn ? { ...rest, autoscaler: true } : rest);
}

/** What has to go for a problem: a whole list entry, since part of one would mean something else. */
function culpritOf(props: Props, path: Path): Path {
  const entry = path.findIndex((key) => typeof key === 'number');
  const cut = entry < 0 ? path : path.slice(0, entry + 1);
  return cut.length === 0 || valueAt(props, cut) !== undefined ? cut : culpritOf(props, cut.slice(0, -1));
}

/** The props without those that we refuse, each of which is reported. */
export function dropRefused(given: Props, draft: Draft): Props {
  let props = plainCopy(given);
  for (;;) {
    const { problems = [] } = attempt(props, draft);
    const [problem] = problems;
    if (!problem) return props;
    const fatal = problems.filter(
      ({ path }) => ESSENTIAL.includes(String(path[0])) || culpritOf(props, path).length === 0,
    );
    if (fatal.length > 0) {
      throw new InputError(
        fatal.map((it) => ({ path: [], message: `The live DNS cannot be taken over as it is: ${formatProblem(it)}` })),
      );
    }
    const path = culpritOf(props, problem.path);
    if (!COMPARED.includes(String(path[0]))) {
      draft.notCarried.push(
        `${formatPath(path)}, which was ${JSON.stringify(valueAt(props, path))}: ${problem.message}`,
      );
    }
    props = withoutProp(props, path);
  }
}

/** The props with each patch that changes something and is not refused. */
export function withCarries(given: Props, carries: readonly Carry[], draft: Draft): Props {
  let props = given;
  let roles = render(props, draft);
  for (const { role, what, operations } of carries) {
    const patch = (props.patch ?? {}) as Record<string, Operation[]>;
    const patched = { ...props, patch: { ...patch, [role]: [...(patch[role] ?? []), ...operations] } };
    const result = attempt(patched, draft);
    if (result.problems) draft.notCarried.push(`${what.replace(/^t/, 'T')}: ${result.problems[0]?.message}`);
    else if (!isDeepStrictEqual(result.roles, roles)) [props, roles] = [patched, result.roles];
  }
  return props;
}

function expand(props: Props, path: Path): Path[] {
  if (path.at(-1) !== '*') return valueAt(props, path) === undefined ? [] : [path];
  const parent = path.slice(0, -1);
  // Last first, so that taking an entry out of a list does not renumber those still to come.
  return Object.keys(valueAt(props, parent) ?? {})
    .reverse()
    .map((key) => [...parent, key]);
}

/** The props without those that make no difference to the objects. */
export function dropDefaults(given: Props, draft: Draft): Props {
  const roles = render(given, draft);
  // A sidecar that is not guaranteed needs `qos: burstable` as soon as the user opts in to the control plane.
  const pod = roles.workload && podTemplateOf(roles.workload)?.spec;
  const hasSidecars = pod !== undefined && allContainers(pod).length > 1;
  return OPTIONAL.flatMap((path) => expand(given, path))
    .filter((path) => !(hasSidecars && startsWith(path, ['resources'])))
    .reduce((props, path) => {
      const shorter = withoutProp(props, path);
      return isDeepStrictEqual(attempt(shorter, draft).roles, roles) ? shorter : props;
    }, given);
}
