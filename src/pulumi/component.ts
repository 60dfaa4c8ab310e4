import type * as k8s from '@pulumi/kubernetes';
import * as pulumi from '@pulumi/pulumi';
import { ADDONS } from '../addons';
import { descriptionOf } from '../addons/define';
import type { AddonDescription } from '../addons/description';
import type { AddonDefinition } from '../custom/types';
import { formatProblem } from '../kube/problems';
import type { KubeObject } from '../kube/types';
import { inspectAddon } from '../workload/render';
import { createChildren } from './children';
import { reportClashes } from './clashes';
import { groupOf, withGroupSettings } from './group';
import { isLate, lateValuesIn, plainValueNeeded, withoutLateValues } from './inputs';
import { LateRender } from './late-render';
import { PartialRender } from './partial-render';
import { Reporter } from './report';
import { prepareTakeover, readTakeover, RETAINED_ROLES } from './takeover';

/** One of ours by its key in the registry, with the last part of its component's type, or a user's own. */
function lookUp(addon: string | AddonDefinition): [AddonDescription, string] {
  if (typeof addon !== 'string') return [new Reporter().run(() => descriptionOf(addon)), 'Addon'];
  return [ADDONS.find(({ key }) => key === addon) as AddonDescription, addon.replace(/^./, (it) => it.toUpperCase())];
}

/** What the components of all add-ons have. */
export abstract class AddonComponent extends pulumi.ComponentResource {
  /** Every child by its role, such as `workload` or `clusterRole`. */
  readonly resources: Readonly<Record<string, pulumi.CustomResource>>;
  /** The object that each child applies, by its role. */
  readonly objects: pulumi.Output<Readonly<Record<string, KubeObject>>>;
  readonly workload: k8s.apps.v1.Deployment | k8s.apps.v1.DaemonSet;
  /** Resolves without waiting for the pods, so that a Secret which they mount can be made there. */
  readonly namespace: pulumi.Output<string>;
  /** Resolves without waiting for the pods, so that a grant which they need can name it. */
  readonly serviceAccountName: pulumi.Output<string>;
  /** The labels that select the workload's pods. */
  readonly selector: pulumi.Output<Readonly<Record<string, string>>>;
  /** What is likely to go wrong. Each has been written once to Pulumi's log. */
  readonly warnings: pulumi.Output<readonly string[]>;
  /** A field of a role's object, which resolves once the roles in `after` exist. It is known as early as its inputs. */
  protected readonly field: <T = string>(path: readonly string[], after: string[]) => pulumi.Output<T>;
  private readonly checkedArgs: Promise<unknown>;

  protected constructor(
    keyOrDefinition: string | AddonDefinition,
    name: string,
    ownArgs: unknown,
    opts: pulumi.ComponentResourceOptions = {},
    /** The first volume of the workload that a takeover is likely to find. */
    installersVolume?: string,
  ) {
    const [addon, kind] = lookUp(keyOrDefinition);
    const group = groupOf(opts.parent);
    const args = withGroupSettings(ownArgs ?? {}, group);
    const { takeover, props, problems } = readTakeover(args);
    const render = (it: unknown) =>
      takeover ? prepareTakeover(inspectAddon(addon, it), takeover, installersVolume) : inspectAddon(addon, it);
    const source = { args: isLate(props) ? {} : props, schema: addon.schema, render, cache: new Map() };
    const first = new PartialRender(
      source,
      lateValuesIn(source.args).map((input, n) => ({ ...input, n })),
    );
    const errors = isLate(props) ? plainValueNeeded([{ path: [] }]) : [...problems, ...first.errors];

    // Bad args stay out of the state, as they may hold a pasted key.
    const inputs = errors.length > 0 ? {} : (withoutLateValues(args) as pulumi.Inputs);
    // So that moving an add-on into a group replaces nothing.
    const aliases = group && group.resource === opts.parent ? [{ parent: group.parent }] : [];
    super(`kube-addons:index:${kind}`, name, inputs, pulumi.mergeOptions(opts, { aliases }));

    const reporter = new Reporter(this);
    reporter.failOn(errors);
    const provider = this.getProvider('kubernetes:core/v1:Service') ?? pulumi.runtime.getMonitor() ?? this;
    reportClashes({ group, provider }, name, first, reporter);

    const late = new LateRender(source, first, (found) => reporter.failOn(found));
    const warnings = late.complete().then((complete) => {
      reporter.warn(complete.warnings);
      reportClashes({ group, provider }, name, complete, reporter);
      return complete.warnings.map(formatProblem);
    });
    this.checkedArgs = warnings.then(() => args);
    this.warnings = pulumi.output(warnings);
    this.resources = createChildren(name, late, addon.dependencies, (role) => ({
      parent: this,
      customTimeouts: opts.customTimeouts,
      retainOnDelete: opts.retainOnDelete ?? (takeover && RETAINED_ROLES.includes(role)),
    }));

    this.field = <T>(path: readonly string[], after: string[]) => {
      const urns = after.flatMap((role) => this.resources[role]?.urn ?? []);
      return pulumi.all([late.inputAt(path), ...urns]).apply(([value]) => value as T) as pulumi.Output<T>;
    };
    this.objects = this.field([], []);
    this.workload = this.resources.workload as AddonComponent['workload'];
    this.namespace = this.field(['workload', 'metadata', 'namespace'], ['namespace']);
    this.serviceAccountName = this.field(
      ['workload', 'spec', 'template', 'spec', 'serviceAccountName'],
      ['serviceAccount'],
    );
    this.selector = this.field(['workload', 'spec', 'selector', 'matchLabels'], []);
  }

  /** Registers these outputs, the common ones, and for stack policies the args with the values of their Outputs. */
  protected finish(outputs: pulumi.Inputs): void {
    const { namespace, serviceAccountName, selector, checkedArgs } = this;
    this.registerOutputs({ namespace, serviceAccountName, selector, args: checkedArgs, ...outputs });
  }
}
