import type { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import { traefik } from '../addons/traefik';
import { AddonConstruct } from './addon-construct';
import { planAddon } from './plan';
import type { TraefikProps } from './props';

/** A Traefik ingress controller. Throws an `InputError` that lists everything wrong with the props. */
export class Traefik extends AddonConstruct {
  /** The Service in front of the pods. */
  readonly service: ApiObject;
  readonly serviceName: string;
  /** For an Ingress to name: `undefined` if `providers.ingress` is off. */
  readonly ingressClassName: string | undefined;
  /** For a Gateway to name: `undefined` unless `providers.gatewayApi` is on. */
  readonly gatewayClassName: string | undefined;

  constructor(scope: Construct, id: string, props: TraefikProps) {
    super(scope, id, planAddon(traefik, { scope, id, props, followsChart: true }));
    this.service = this.node.findChild('service') as ApiObject;
    this.serviceName = this.service.name;
    this.ingressClassName = this.objects.ingressClass?.name;
    this.gatewayClassName = this.objects.gatewayClass?.name;
  }
}
