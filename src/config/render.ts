import * as z from 'zod';
import { isRecord, type Path, valueAt } from '../kube/json';
import { Diagnostics, formatPath, formatProblem, InputError, type Problem } from '../kube/problems';
import type { KubeObject } from '../kube/types';
import { parse } from '../schema/validate';
import { type Addon, renderAddon } from '../workload/render';
import type { CommonProps } from '../workload/schema';
import { checkClashes, type RenderedAddon } from './clashes';
import { ADDONS, sharedShape } from './schema';

const SHARED_KEYS = ['cluster', 'placement'];
const MOST_INSTANCES = 100;

// Each add-on validates its own part, after the shared settings have been merged into it.
const outline = z.strictObject({
  ...sharedShape,
  ...Object.fromEntries(Object.keys(ADDONS).map((key) => [key, z.unknown().optional()])),
});

export interface RenderedConfig {
  addons: RenderedAddon[];
  objects: KubeObject[];
  warnings: Problem[];
}

/** An add-on's props: its own, over the shared ones key by key. */
export function propsAt(config: unknown, path: Path): unknown {
  const own = valueAt(config, path);
  if (!isRecord(own)) return own;
  const props = { ...own };
  for (const key of SHARED_KEYS) {
    const [shared, override = {}] = [valueAt(config, [key]), own[key]];
    if (!isRecord(shared) || !isRecord(override)) continue;
    props[key] = {
      ...shared,
      ...Object.fromEntries(Object.entries(override).filter(([, value]) => value !== undefined)),
    };
  }
  return props;
}

/** Points a problem of the add-on at `at` to where its value was written, which may be among the shared settings. */
function inConfig(config: unknown, at: Path, problem: Problem): Problem {
  const setting = problem.path.slice(0, 2);
  const isShared =
    SHARED_KEYS.includes(String(setting[0])) &&
    valueAt(config, [...at, ...setting]) === undefined &&
    valueAt(config, setting) !== undefined;
  return isShared ? problem : { ...problem, path: [...at, ...problem.path] };
}

/** Shared placement that does not do what its author will think. */
function checkSharedPlacement(config: unknown, addons: readonly RenderedAddon[], diagnostics: Diagnostics): void {
  const shared = valueAt(config, ['placement']);
  const ownOf = (path: Path, key: string): unknown => valueAt(config, [...path, 'placement', key]);
  for (const [key, value] of Object.entries(isRecord(shared) ? shared : {})) {
    const [first] = addons;
    const isReplaced = ({ path }: RenderedAddon): boolean =>
      ownOf(path, key) !== undefined && ownOf(path, key) !== value;
    if (first && value !== undefined && addons.every(isReplaced)) {
      const own = formatPath([...first.path, 'placement', key]);
      diagnostics.warn(['placement', key], `reaches no add-on, because ${own} replaces it. Remove one of them.`);
    }
  }
  const priority = valueAt(shared, ['priorityClassName']);
  const inherits = valueAt(config, ['coreDns']) !== undefined && ownOf(['coreDns'], 'priorityClassName') === undefined;
  if (inherits && typeof priority === 'string' && !priority.startsWith('system-')) {
    diagnostics.warn(
      ['placement', 'priorityClassName'],
      "also replaces CoreDNS's system-cluster-critical. Set it under the add-ons that it is meant for.",
    );
  }
}

const distinct = (problems: Problem[]): Problem[] => [
  ...new Map(problems.map((it) => [formatProblem(it), it])).values(),
];

export function renderAll(config: unknown): RenderedConfig {
  const diagnostics = new Diagnostics();
  const attempt = (step: () => void, place = (problem: Problem) => problem): void => {
    try {
      step();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      for (const problem of error.problems) diagnostics.errors.push(place(problem));
    }
  };
  attempt(() => parse(outline, config));

  const addons: RenderedAddon[] = [];
  for (const [key, addon] of Object.entries<Addon<CommonProps>>(ADDONS)) {
    const given = valueAt(config, [key]);
    const paths =
      Array.isArray(given) && key === 'traefik'
        ? given.map((_, index) => [key, index])
        : given === undefined
          ? []
          : [[key]];
    if (paths.length > MOST_INSTANCES)
      diagnostics.error([key], `lists more than ${MOST_INSTANCES}, which is the limit. Split the config.`);
    for (const path of paths.slice(0, MOST_INSTANCES)) {
      const place = (problem: Problem): Problem => inConfig(config, path, problem);
      attempt(() => {
        const { roles, warnings } = renderAddon(addon, propsAt(config, path));
        addons.push({ path, objects: Object.values(roles) });
        diagnostics.warnings.push(...warnings.map(place));
      }, place);
    }
  }
  if (addons.length === 0 && diagnostics.errors.length === 0) {
    diagnostics.error([], `names no add-on. Add one of ${Object.keys(ADDONS).join(', ')}, as in coreDns: {}`);
  }
  checkSharedPlacement(config, addons, diagnostics);
  checkClashes(addons, diagnostics);
  if (diagnostics.errors.length > 0) throw new InputError(distinct(diagnostics.errors));

  // One add-on may live in the Namespace of another.
  const objects = addons
    .flatMap((addon) => addon.objects)
    .sort((a, b) => Number(b.kind === 'Namespace') - Number(a.kind === 'Namespace'));
  return { addons, objects, warnings: distinct(diagnostics.warnings) };
}
