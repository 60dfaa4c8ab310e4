import type * as k8s from '@pulumi/kubernetes';
import * as pulumi from '@pulumi/pulumi';

export interface Children {
  resources: Record<string, pulumi.CustomResource>;
  /** A field of a role's object, which resolves once the roles in `after` exist. It is known as early as its inputs. */
  field<T = string>(path: readonly string[], after: string[]): pulumi.Output<T>;
}

/** What the components of all add-ons have. */
export abstract class AddonComponent extends pulumi.ComponentResource {
  /** Every child by its role, such as `workload` or `clusterRole`. */
  readonly resources: Readonly<Record<string, pulumi.CustomResource>>;
  readonly workload: k8s.apps.v1.Deployment | k8s.apps.v1.DaemonSet;
  /** Resolves without waiting for the pods, so that a Secret which they mount can be made there. */
  readonly namespace: pulumi.Output<string>;
  /** Resolves without waiting for the pods, so that a grant which they need can name it. */
  readonly serviceAccountName: pulumi.Output<string>;
  protected readonly field: Children['field'];

  protected constructor(
    kind: string,
    name: string,
    opts: pulumi.ComponentResourceOptions | undefined,
    create: (parent: pulumi.ComponentResource) => Children,
  ) {
    super(`kube-addons:index:${kind}`, name, {}, opts);
    const { resources, field } = create(this);
    this.resources = resources;
    this.field = field;
    this.workload = resources.workload as AddonComponent['workload'];
    this.namespace = field(['workload', 'metadata', 'namespace'], ['namespace']);
    this.serviceAccountName = field(['workload', 'spec', 'template', 'spec', 'serviceAccountName'], ['serviceAccount']);
  }
}
