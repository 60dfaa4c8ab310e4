import * as pulumi from '@pulumi/pulumi';
import { isRecord, valueAt } from '../kube/json';
import type { ClusterProps, PlacementProps } from '../schema/props';
import { SHARED_KEYS, withSharedSettings } from '../workload/shared-settings';
import { suggest } from '../schema/explain';
import { isLate, plainValueNeeded, withoutLateValues } from './inputs';
import { Reporter } from './report';
import type { WithOutputs } from './types';

/** What the add-ons of one cluster share. An add-on's own `cluster` and `placement` replace these key by key. */
export type AddonGroupArgs = WithOutputs<{ readonly cluster?: ClusterProps; readonly placement?: PlacementProps }>;

export interface Group {
  resource: pulumi.Resource;
  parent?: pulumi.Resource;
  /** The widest group that it is in, or itself. */
  outermost: pulumi.Resource;
  settings: unknown;
}

const GROUPS = new WeakMap<pulumi.Resource, Group>();

/** The nearest group that a child of this resource is in. */
export const groupOf = (parent?: pulumi.Resource): Group | undefined => parent && GROUPS.get(parent);

/** Args over a group's settings, either of which may be an Output as a whole. */
export function withGroupSettings(args: unknown, group: Group | undefined): unknown {
  if (!group || !isRecord(args) || isLate(args)) return args;
  const merged = SHARED_KEYS.map((key) => {
    const merge = ([own, shared]: unknown[]) => valueAt(withSharedSettings({ [key]: own }, { [key]: shared }), [key]);
    const both = [args[key], valueAt(group.settings, [key])];
    return [key, both.some(isLate) ? pulumi.all(both).apply(merge) : merge(both)];
  });
  return { ...args, ...Object.fromEntries(merged) };
}

/** The add-ons of one cluster: those that have it as their `parent`, or further up. What they would fight over is reported. */
export class AddonGroup extends pulumi.ComponentResource {
  constructor(name: string, args: AddonGroupArgs = {}, opts: pulumi.ComponentResourceOptions = {}) {
    const settings = withGroupSettings(args, groupOf(opts.parent));
    // A resource does not tell its parent. But this is called for the group and all below it, the nearest group first.
    let group: Group | undefined;
    const join: pulumi.ResourceTransformation = ({ resource }) => {
      group ??= { resource, parent: opts.parent, outermost: groupOf(opts.parent)?.outermost ?? resource, settings };
      if (!GROUPS.has(resource)) GROUPS.set(resource, group);
      return undefined;
    };
    const inputs = withoutLateValues(settings) as pulumi.Inputs;
    super('kube-addons:index:AddonGroup', name, inputs, pulumi.mergeOptions(opts, { transformations: [join] }));

    const unknownKeys = isLate(args) ? [] : Object.keys(args).filter((key) => !SHARED_KEYS.includes(key));
    new Reporter(this).failOn([
      ...(isLate(args) ? plainValueNeeded([{ path: [] }]) : []),
      ...unknownKeys.map((key) => ({
        id: 'unknown-key',
        path: [key],
        message: `cannot be shared. ${suggest(key, SHARED_KEYS)}`,
      })),
    ]);
    this.registerOutputs({});
  }
}
