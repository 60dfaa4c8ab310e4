import * as pulumi from '@pulumi/pulumi';
import { type Path, valueAt } from '../kube/json';
import { InputError } from '../kube/problems';
import type { KubeObject } from '../kube/types';
import type { Renderer } from './attempt';
import type { Children } from './component';
import { asUnknown, findLateInputs, type SettledInput, settle } from './inputs';
import { resourceClassOf } from './kinds';
import { prerequisitesOf } from './order';
import { makePlan, type Plan } from './plan';
import { logWarnings, reporting } from './report';
import type { Slots } from './stand-ins';

/** What differs between the components. */
export interface Recipe {
  render: Renderer;
  slots: Slots;
  /** For a role, the roles that come before it for reasons that the kinds do not tell. */
  after?: Record<string, string[]>;
  /** Roles that stay in the cluster when their resources are deleted. */
  retained?: string[];
}

const fieldsOf = (object: KubeObject): string[] =>
  Object.keys(object).filter((field) => field !== 'apiVersion' && field !== 'kind');

function checkFits(outline: Plan, plan: Plan, inputs: SettledInput[]): void {
  const isDeclared = ([role, object]: [string, KubeObject]): boolean =>
    fieldsOf(object).every((field) => valueAt(outline.roles, [role, field]) !== undefined);
  const isKept = (role: string): boolean => role in plan.roles || outline.doubtful.includes(role);
  if (Object.entries(plan.roles).every(isDeclared) && Object.keys(outline.roles).every(isKept)) return;

  const empty = inputs.filter(({ value }) => value === undefined);
  const cause = empty.length > 0 ? 'is an Output that came to nothing, which changes' : 'is an Output that may decide';
  const message = `${cause} which objects exist. Pass a plain value.`;
  throw new InputError((empty.length > 0 ? empty : inputs).map(({ path }) => ({ path, message })));
}

/**
 * Declares one typed resource for each of an add-on's objects. Plain args decide which there are, at once. Their
 * fields wait until every input has been checked, so a bad value stops them all.
 */
export function createChildren(
  parent: pulumi.ComponentResource,
  name: string,
  { render, slots, after, retained }: Recipe,
  args: unknown,
  { customTimeouts, retainOnDelete }: pulumi.ComponentResourceOptions = {},
): Children {
  const inputs = reporting(parent, () => findLateInputs(args, slots));
  const outline = reporting(parent, () => makePlan(render, args, inputs.map(asUnknown)));
  const planned = Promise.all(inputs.map(settle)).then((settled) =>
    reporting(parent, () => {
      const plan = inputs.length > 0 ? makePlan(render, args, settled) : outline;
      checkFits(outline, plan, settled);
      logWarnings(plan.warnings, parent);
      return plan;
    }),
  );
  // A promise and not an Output, which would be unknown or secret as a whole if any part of it were.
  const inputAt = (path: Path): unknown =>
    inputs.length > 0 ? planned.then((plan) => plan.inputAt(path)) : outline.inputAt(path);

  const resources: Children['resources'] = {};
  const declare = (role: string): pulumi.CustomResource => {
    const object = outline.roles[role] as KubeObject;
    const { apiVersion, kind } = object;
    const fields = Object.fromEntries(fieldsOf(object).map((field) => [field, inputAt([role, field])]));
    const prerequisites = [...prerequisitesOf(object, outline.roles), ...(after?.[role] ?? [])];
    const dependsOn = planned.then((plan) => prerequisites.filter((it) => it in plan.roles).map(resourceOf));
    return new (resourceClassOf(object))(`${name}-${role}`, { apiVersion, kind, ...fields } as never, {
      parent,
      dependsOn,
      customTimeouts,
      retainOnDelete: retainOnDelete ?? retained?.includes(role),
    });
  };
  const resourceOf = (role: string): pulumi.CustomResource => (resources[role] ??= declare(role));

  for (const role of Object.keys(outline.roles)) if (!outline.doubtful.includes(role)) resourceOf(role);
  // A plan comes even when inputs are unknown, so a preview has these too.
  if (outline.doubtful.length > 0) void planned.then((plan) => Object.keys(plan.roles).forEach(resourceOf));

  const field = <T>(path: Path, roles: string[]): pulumi.Output<T> => {
    const urns = roles.flatMap((role) => resources[role]?.urn ?? []);
    return pulumi.all([inputAt(path), ...urns]).apply(([value]) => value as T) as pulumi.Output<T>;
  };
  return { resources, field };
}
