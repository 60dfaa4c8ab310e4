import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { valueAt } from '../kube/json';
import { formatProblem, type Problem } from '../kube/problems';
import type { KubeObject } from '../kube/types';
import { printWarning } from './report';

/** An add-on that has been rendered and checked. */
export interface Plan {
  roles: Record<string, KubeObject>;
  warnings: Problem[];
  /** The user's objects that the props name. */
  referenced: ApiObject[];
  hasPlacement: boolean;
}

/** The plan behind each of our objects, by which `placeWorkloads` knows them. */
export const PLANS = new WeakMap<ApiObject, Plan>();

/** A construct's id never reaches the cluster, so two that differ only in that would overwrite each other. */
function twinErrors(addon: AddonConstruct): string[] {
  const { chart, name } = addon.workload;
  const twin = chart.node
    .findAll()
    .find(
      (it): it is AddonConstruct =>
        it instanceof AddonConstruct &&
        it.workload.chart === chart &&
        it.workload.name === name &&
        it.namespace === addon.namespace,
    );
  return !twin || twin === addon
    ? []
    : [`and ${twin.node.path} both generate ${addon.namespace}/${name}. Give each its own name prop.`];
}

/** What the constructs have in common. */
export abstract class AddonConstruct extends Construct {
  /** Every object by its role, which is also its construct id, in the order in which they are applied. */
  readonly objects: Readonly<Record<string, ApiObject>>;
  /** The Deployment or DaemonSet. It is the default child, which `ApiObject.of` finds. */
  readonly workload: ApiObject;
  /** The namespace of the pods. */
  readonly namespace: string;
  /** The account that the pods run as. */
  readonly serviceAccountName: string;
  /** The labels that select the workload's pods. */
  readonly selector: Readonly<Record<string, string>>;
  /** What is likely to go wrong. Each has been printed once to standard error. */
  readonly warnings: readonly string[];

  protected constructor(scope: Construct, id: string, plan: Plan) {
    super(scope, id);
    this.objects = Object.fromEntries(
      Object.entries(plan.roles).map(([role, object]) => {
        const child = new ApiObject(this, role, object);
        // cdk8s gives the chart's namespace to every object that has none, whether its kind has namespaces or not.
        if (object.metadata.namespace === undefined) Object.assign(child.metadata, { namespace: undefined });
        PLANS.set(child, plan);
        return [role, child];
      }),
    );
    this.workload = this.node.findChild('workload') as ApiObject;
    this.node.defaultChild = this.workload;
    this.namespace = String(this.workload.metadata.namespace);
    const spec = valueAt(plan.roles, ['workload', 'spec']);
    this.serviceAccountName = String(valueAt(spec, ['template', 'spec', 'serviceAccountName']) ?? 'default');
    this.selector = { ...(valueAt(spec, ['selector', 'matchLabels']) as object) };
    this.warnings = plan.warnings.map(formatProblem);

    // Without this, a Secret made before the construct, or a user's dependency on one child, would precede it.
    const { namespace } = this.objects;
    for (const object of namespace ? [...plan.referenced, ...Object.values(this.objects)] : []) {
      const isInside = object.chart === namespace?.chart && object.metadata.namespace === this.namespace;
      if (isInside) object.addDependency(namespace);
    }
    this.node.addValidation({ validate: () => twinErrors(this) });
    for (const warning of plan.warnings) printWarning({ file: this.node.path, ...warning });
  }
}
