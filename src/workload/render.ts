import type * as z from 'zod';
import { plainCopy } from '../kube/json';
import { podTemplateOf } from '../kube/pod-spec';
import { attempt, Diagnostics, formatProblem, type Problem, type Result } from '../kube/problems';
import type { KubeObject } from '../kube/types';
import { checkPlacement } from '../placement/checks';
import { suggest } from '../schema/explain';
import { validate } from '../schema/validate';
import { checkIntent, checkPriority } from './checks/placement';
import { checkHostPorts, checkListeners, checkSysctls } from './checks/ports';
import { checkReplicas, checkRollout } from './checks/replicas';
import { checkGoRuntime, checkGuarantees } from './checks/resources';
import { checkAnnotationSize, checkSelector, checkVolumes } from './checks/structure';
import type { Check, WorkloadNotes } from './checks/subject';
import { type Context, ownLabels, type Roles } from './context';
import { buildNamespace } from './namespace';
import { applyPatch } from './patch';
import type { CommonProps } from './schema';

/** What an add-on's builder returns. */
export interface Blueprint {
  objects: Roles;
  /** An entry for each role that holds pods. */
  workloads: Record<string, WorkloadNotes>;
  /** The add-on's own checks of a finished object, which run again after a patch. */
  inspect?(role: string, object: KubeObject, diagnostics: Diagnostics): void;
}

export interface Addon<Props extends CommonProps> {
  /** The value of the name label. */
  id: string;
  schema: z.ZodType<Props>;
  /** The name and namespace, with their defaults filled in. */
  locate(props: Props): { name: string; namespace: string };
  build(context: Context<Props>): Blueprint;
  /** Sees the input before validation, whose messages may quote it. */
  guard?(input: unknown, render: (input: unknown) => Rendered): Rendered;
}

/** An add-on's objects by role, in the order in which they are applied. */
export interface Rendered {
  roles: Record<string, KubeObject>;
  warnings: Problem[];
}

/** Objects in an order that one `kubectl apply` accepts, and what is likely to go wrong with them. */
export interface RenderResult {
  objects: KubeObject[];
  /** Each names a prop, the cause and the fix. */
  warnings: string[];
}

// prettier-ignore
const CHECKS: Check[] = [
  checkIntent, checkPriority, checkListeners, checkHostPorts, checkSysctls, checkGuarantees, checkGoRuntime,
  checkReplicas, checkRollout, checkSelector, checkVolumes, checkAnnotationSize,
];

function inspect(context: Context, blueprint: Blueprint, role: string, object: KubeObject): Diagnostics {
  const diagnostics = new Diagnostics();
  diagnostics.errors.push(...context.diagnostics.errors);
  const [notes, template] = [blueprint.workloads[role], podTemplateOf(object)];
  if (notes && template) {
    const subject = { ...notes, object, pod: template.spec, podLabels: template.labels };
    for (const check of CHECKS) check(subject, { ...context, diagnostics });
  }
  blueprint.inspect?.(role, object, diagnostics);
  return diagnostics;
}

/** Patches one object and checks the result. What the unpatched object did not suffer from is put down to the patch. */
function finish(context: Context, blueprint: Blueprint, role: string, built: KubeObject): KubeObject {
  const object = plainCopy(built);
  const patched = applyPatch(context, role, object);
  const before = inspect(context, blueprint, role, object);
  const after = patched === object ? before : inspect(context, blueprint, role, patched);
  for (const severity of ['errors', 'warnings'] as const) {
    const known = context.diagnostics[severity];
    for (const problem of after[severity]) {
      const isOwn = before[severity].some(({ message }) => message === problem.message);
      const blamed = isOwn ? problem : { ...problem, path: ['patch', role] };
      if (!known.some((other) => formatProblem(other) === formatProblem(blamed))) known.push(blamed);
    }
  }
  return patched;
}

function checkLabels(context: Context): void {
  for (const key of Object.keys(context.props.labels ?? {}).filter((it) => it in ownLabels(context))) {
    context.diagnostics.error(['labels', key], 'is set by kube-addons, for selectors and pruning. Use another key.');
  }
}

function renderInput<Props extends CommonProps>(addon: Addon<Props>, input: unknown): Rendered {
  const { result, warnings } = validate(addon.schema, input, (props, diagnostics) => {
    const context = { addon: addon.id, ...addon.locate(props), component: 'server', props, diagnostics };
    checkPlacement(props.placement, props.cluster, diagnostics);
    checkLabels(context);

    const blueprint = addon.build(context);
    const finishAll = (objects: Roles): [string, KubeObject][] =>
      Object.entries(objects).flatMap(([role, object]) =>
        object ? [[role, finish(context, blueprint, role, object)]] : [],
      );
    const finished = finishAll(blueprint.objects);
    const pods = finished.flatMap(([, object]) => podTemplateOf(object)?.spec ?? []);
    const namespace = buildNamespace(context, props.namespace === undefined, pods);
    const roles = Object.fromEntries([...finishAll({ namespace }), ...finished]);

    for (const role of Object.keys(props.patch ?? {}).filter((it) => !Object.hasOwn(roles, it))) {
      diagnostics.error(
        ['patch', role],
        `is not the role of an object that these props give. ${suggest(role, Object.keys(roles))}`,
      );
    }
    return roles;
  });
  return { roles: result, warnings };
}

/** Validates props, builds the add-on, applies the patches and checks the result. Throws an `InputError`. */
export function renderAddon<Props extends CommonProps>(addon: Addon<Props>, input: unknown): Rendered {
  return addon.guard?.(input, (it) => renderInput(addon, it)) ?? renderInput(addon, input);
}

export function tryRenderAddon<Props extends CommonProps>(addon: Addon<Props>, input: unknown): Result<Rendered> {
  return attempt(() => renderAddon(addon, input));
}

export function toResult({ roles, warnings }: Rendered): RenderResult {
  return { objects: Object.values(roles), warnings: warnings.map(formatProblem) };
}
