import type * as k8s from '@pulumi/kubernetes';
import type * as pulumi from '@pulumi/pulumi';
import type { IngressGceProps } from '../schema/props';
import { AddonComponent } from './component';
import type { TakeOverArgs, WithOutputs } from './types';

/** The props of ingress-gce. Any value that does not decide which resources exist may be an Output. */
export interface IngressGceArgs extends WithOutputs<IngressGceProps>, TakeOverArgs {}

/** Google's load balancer controller, for a cluster that you run on Compute Engine. */
export class IngressGce extends AddonComponent {
  readonly defaultBackendService: k8s.core.v1.Service;
  readonly defaultBackendServiceName: pulumi.Output<string>;

  constructor(name: string, args: IngressGceArgs, opts?: pulumi.ComponentResourceOptions) {
    super('ingressGce', name, args, opts);
    const backend = 'defaultBackendService';

    this.defaultBackendService = this.resources[backend] as k8s.core.v1.Service;
    this.defaultBackendServiceName = this.field([backend, 'metadata', 'name'], [backend]);
    this.finish({ defaultBackendServiceName: this.defaultBackendServiceName });
  }
}
