import type * as k8s from '@pulumi/kubernetes';
import * as pulumi from '@pulumi/pulumi';
import { DEFAULT_IMAGES } from '../addons/images';
import { traefik } from '../addons/traefik';
import { valueAt } from '../kube/json';
import { versionOfImage } from '../kube/version';
import type { ExposeProps, ServiceProps, TlsProps, TraefikProps } from '../schema/props';
import { rendererOf } from './attempt';
import { createChildren } from './children';
import { AddonComponent } from './component';
import { addresses, commonSlots, images, listSlots, mapSlots, names, ranges, type Slots } from './stand-ins';
import type { CommonInputs, InputList, InputMap, With } from './types';

interface TraefikInputs extends CommonInputs {
  expose: With<ExposeProps, { address: pulumi.Input<string>; loadBalancerSourceRanges: InputList }>;
  service: With<ServiceProps, { annotations: InputMap }>;
  tls: With<TlsProps, { secretName: pulumi.Input<string> }>;
  trustedProxies: InputList;
}

/** The props of Traefik, of which the namespace, image, addresses, Secret names and annotations may be Outputs. */
export type TraefikArgs = With<TraefikProps, TraefikInputs>;

// The second version only has to differ, so that the version label is seen to follow the image.
const image = images(versionOfImage(DEFAULT_IMAGES.traefik) ?? '3.7.0', '3.99.0');

function slotsFor(args: unknown): Slots {
  const watched = valueAt(args, ['watchNamespaces']);
  return {
    ...commonSlots(image, Array.isArray(watched) ? watched : []),
    ...mapSlots('service.annotations'),
    'expose.address': (n) => [...addresses(n), ...names(n)],
    ...listSlots('expose.loadBalancerSourceRanges', ranges),
    ...listSlots('trustedProxies', ranges),
    'tls.secretName': names,
  };
}

function balancerAddress(service: k8s.core.v1.Service): pulumi.Output<string | undefined> {
  return service.status.apply((status) => {
    const first = status?.loadBalancer?.ingress?.[0];
    return first?.ip || first?.hostname;
  });
}

/** A Traefik ingress controller. */
export class Traefik extends AddonComponent {
  readonly service: k8s.core.v1.Service;
  readonly serviceName: pulumi.Output<string>;
  /** For an Ingress's `ingressClassName`. Resolves once Traefik serves. Absent with `providers.ingress: false`. */
  readonly ingressClassName?: pulumi.Output<string>;
  /** For a Gateway's `gatewayClassName`. Absent without `providers.gatewayApi`. */
  readonly gatewayClassName?: pulumi.Output<string>;
  /** `expose.address`, or else the load balancer's IP address or name, if there is one. */
  readonly address: pulumi.Output<string | undefined>;

  constructor(name: string, args: TraefikArgs, opts?: pulumi.ComponentResourceOptions) {
    const recipe = { render: rendererOf(traefik), slots: slotsFor(args) };
    super('Traefik', name, opts, (parent) => createChildren(parent, name, recipe, args ?? {}, opts));
    const nameOf = (role: string) => this.field([role, 'metadata', 'name'], [role, 'service']);

    this.service = this.resources.service as k8s.core.v1.Service;
    this.serviceName = nameOf('service');
    this.ingressClassName = this.resources.ingressClass && nameOf('ingressClass');
    this.gatewayClassName = this.resources.gatewayClass && nameOf('gatewayClass');
    this.address = pulumi
      .all([args.expose.address, this.service.urn])
      .apply(([given]) =>
        given === undefined && args.expose.type === 'LoadBalancer'
          ? balancerAddress(this.service)
          : pulumi.output(given),
      );

    const { namespace, serviceAccountName, serviceName, ingressClassName, gatewayClassName, address } = this;
    this.registerOutputs({ namespace, serviceAccountName, serviceName, ingressClassName, gatewayClassName, address });
  }
}
