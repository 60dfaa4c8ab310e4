import type * as k8s from '@pulumi/kubernetes';
import type * as pulumi from '@pulumi/pulumi';
import { ingressGce } from '../addons/ingress-gce';
import type { DefaultBackendProps, GceCredentialsProps, IngressGceProps } from '../schema/props';
import { rendererOf } from './attempt';
import { createChildren, type Recipe } from './children';
import { AddonComponent } from './component';
import { commonSlots, images, listSlots, names } from './stand-ins';
import type { CommonInputs, InputList, With } from './types';

interface IngressGceInputs extends CommonInputs {
  credentials: With<GceCredentialsProps, { secretName: pulumi.Input<string> }>;
  defaultBackend: With<DefaultBackendProps, { image: pulumi.Input<string> }>;
  project: pulumi.Input<string>;
  networkProject: pulumi.Input<string>;
  zone: pulumi.Input<string>;
  network: pulumi.Input<string>;
  subnetwork: pulumi.Input<string>;
  nodeTags: InputList;
  nodeInstancePrefix: pulumi.Input<string>;
}

/** The props of ingress-gce, of which the namespace, images, Secret names, annotations and cloud names may be Outputs. */
export type IngressGceArgs = With<IngressGceProps, IngressGceInputs>;

const RECIPE: Recipe = {
  render: rendererOf(ingressGce),
  slots: {
    // An image need not tell its version, and then there is no version label.
    ...commonSlots((n) => [...images('1.99.0')(n), ...names(n)]),
    'credentials.secretName': names,
    'defaultBackend.image': names,
    project: names,
    networkProject: names,
    zone: (n) => [`stand-in${n}-a`, `stand-in${n}-b`],
    network: names,
    subnetwork: names,
    ...listSlots('nodeTags', names),
    nodeInstancePrefix: names,
  },
  // The controller looks this Service up as it starts.
  after: { workload: ['defaultBackendService'] },
};

/** Google's load balancer controller, for a cluster that you run on Compute Engine. */
export class IngressGce extends AddonComponent {
  readonly defaultBackendService: k8s.core.v1.Service;
  readonly defaultBackendServiceName: pulumi.Output<string>;

  constructor(name: string, args: IngressGceArgs, opts?: pulumi.ComponentResourceOptions) {
    super('IngressGce', name, opts, (parent) => createChildren(parent, name, RECIPE, args ?? {}, opts));
    const backend = 'defaultBackendService';

    this.defaultBackendService = this.resources[backend] as k8s.core.v1.Service;
    this.defaultBackendServiceName = this.field([backend, 'metadata', 'name'], [backend]);

    const { namespace, serviceAccountName, defaultBackendServiceName } = this;
    this.registerOutputs({ namespace, serviceAccountName, defaultBackendServiceName });
  }
}
