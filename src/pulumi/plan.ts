import { isDeepStrictEqual } from 'node:util';
import * as pulumi from '@pulumi/pulumi';
import { isRecord, type Path, startsWith, valueAt } from '../kube/json';
import { formatProblem, InputError, type Problem } from '../kube/problems';
import type { KubeObject } from '../kube/types';
import type { Attempt, Renderer } from './attempt';
import { membersOf, type SettledInput, withValues } from './inputs';
import { redact } from './secrets';

/** Inputs that are alike, and the renders with other values in their place. */
interface Group {
  inputs: SettledInput[];
  isKnown: boolean;
  isSecret: boolean;
  variants: Attempt[];
}

/** An add-on's objects, as far as its inputs are known. */
export interface Plan {
  /** These may hold stand-ins and secrets, so only `inputAt` may pass them on. */
  roles: Record<string, KubeObject>;
  /** The roles that some value of an unknown input would do away with. */
  doubtful: string[];
  warnings: Problem[];
  /** The value at a role and a path into its object. Each part that follows from an input is an Output of it. */
  inputAt(path: Path): unknown;
}

// Varying alike inputs together keeps the number of renders small, however many hosts or annotations there are.
function groupsOf(render: Renderer, props: unknown, settled: readonly SettledInput[]): Group[] {
  const groups = new Map<string, SettledInput[]>();
  for (const input of settled) {
    const key = [input.slot, input.isKnown, input.isSecret].join();
    groups.set(key, [...(groups.get(key) ?? []), input]);
  }
  return [...groups.values()].map((inputs) => {
    const [{ isKnown, isSecret, standIns }] = inputs as [SettledInput];
    const variant = (index: number) => inputs.map((input) => ({ path: input.path, value: input.standIns[index] }));
    const variants = standIns.map((_, index) => render(withValues(props, variant(index))));
    return { inputs, isKnown, isSecret, variants };
  });
}

/** The smallest parts that differ. Where the keys or the lengths differ, that is the whole map or list. */
function differences(one: unknown, other: unknown, path: Path): Path[] {
  if (isDeepStrictEqual(one, other)) return [];
  const keysOf = (value: unknown) => membersOf(value).map(([key]) => key);
  const keys = keysOf(one);
  if (keys.length === 0 || !isDeepStrictEqual(new Set(keys), new Set(keysOf(other)))) return [path];
  return keys.flatMap((key) => differences(valueAt(one, [key]), valueAt(other, [key]), [...path, key]));
}

function reachOf({ variants }: Group, base: Attempt, roles: Plan['roles']): Path[] {
  const rendered = variants.filter((variant) => variant.roles);
  if (rendered.length < 2) return [[]];
  return Object.entries(roles).flatMap(([role, object]) =>
    rendered.flatMap((variant) => {
      if ([...base.unpatched, ...variant.unpatched].includes(role)) return [[role]];
      const other = variant.roles?.[role];
      return other ? differences(object, other, [role]) : [];
    }),
  );
}

/** The problems that hold whatever the unknown inputs turn out to be, without any secret. */
function sureProblems(base: Attempt, groups: Group[], severity: 'errors' | 'warnings'): Problem[] {
  const holdsFor = (problem: Problem, { variants }: Group): boolean =>
    variants
      .filter(({ roles }) => roles || severity === 'errors')
      .every((variant) => variant[severity].some((other) => formatProblem(other) === formatProblem(problem)));
  const unknown = groups.filter(({ isKnown }) => !isKnown);
  // An operation may test the real value, or reach into it, and so fail on every stand-in alike.
  const mayYetApply = ({ path, message }: Problem): boolean =>
    unknown.length > 0 && path[0] === 'patch' && /^test |\/annotations\//.test(message);

  return base[severity]
    .filter((problem) => !mayYetApply(problem) && unknown.every((group) => holdsFor(problem, group)))
    .map((problem) => {
      const secrets = groups.filter((group) => group.isKnown && group.isSecret && !holdsFor(problem, group));
      const inputs = secrets.flatMap((group) => group.inputs);
      return inputs.length > 0 ? redact(problem, inputs) : problem;
    });
}

function tie(value: unknown, path: Path, reaches: { inputs: SettledInput[]; paths: Path[] }[]): unknown {
  const isAbove = (changed: Path): boolean => startsWith(path, changed);
  const owners = reaches.filter(({ paths }) => paths.some(isAbove));
  const below = reaches
    .filter((reach) => !owners.includes(reach))
    .map(({ inputs, paths }) => ({ inputs, paths: paths.filter((changed) => startsWith(changed, path)) }))
    .filter(({ paths }) => paths.length > 0);

  let tied = value;
  if (below.length > 0) {
    const members = membersOf(value).map(([key, member]) => [key, tie(member, [...path, key], below)] as const);
    tied = isRecord(value) ? Object.fromEntries(members) : members.map(([, member]) => member);
  }
  // Pulumi itself then carries over what is unknown, what is secret and what depends on which resource.
  const outputs = owners.flatMap(({ inputs }) => inputs.map(({ output }) => output));
  return outputs.length > 0 ? pulumi.all(outputs).apply(() => tied) : tied;
}

/**
 * Renders with the values that are known and stand-ins for the rest, then again with other stand-ins for each input.
 * What changes follows from that input. Throws an `InputError`.
 */
export function makePlan(render: Renderer, args: unknown, inputs: readonly SettledInput[]): Plan {
  const props = withValues(args, inputs);
  const base = render(props);
  const groups = groupsOf(render, props, inputs);
  const errors = sureProblems(base, groups, 'errors');
  if (errors.length > 0) throw new InputError(errors);

  const { roles } = base;
  const unknown = groups.filter(({ isKnown }) => !isKnown);
  if (!roles) {
    const message = 'cannot be an Output beside these props. Pass a plain value.';
    throw new InputError(unknown.flatMap((group) => group.inputs.map(({ path }) => ({ path, message }))));
  }
  const reaches = groups.map((group) => ({ inputs: group.inputs, paths: reachOf(group, base, roles) }));
  const outcomes = unknown.flatMap(({ variants }) =>
    variants.flatMap((variant) => (variant.roles ? [variant.roles] : [])),
  );
  return {
    roles,
    doubtful: Object.keys(roles).filter((role) => outcomes.some((outcome) => !outcome[role])),
    warnings: sureProblems(base, groups, 'warnings'),
    inputAt: (path) => tie(valueAt(roles, path), path, reaches),
  };
}
