import type { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import { ingressGce } from '../addons/ingress-gce';
import { AddonConstruct } from './addon-construct';
import type { IngressGceProps } from './props';
import { renderConstruct } from './render';

/**
 * Google's load balancer controller, for a cluster that you run on Compute Engine. Throws an `InputError` that lists
 * everything wrong with the props.
 */
export class IngressGce extends AddonConstruct {
  /** The Service that answers requests which match no rule. */
  readonly defaultBackendService: ApiObject;
  readonly defaultBackendServiceName: string;

  constructor(scope: Construct, id: string, props: IngressGceProps) {
    super(scope, id, renderConstruct(ingressGce, scope, id, props));
    this.defaultBackendService = this.node.findChild('defaultBackendService') as ApiObject;
    this.defaultBackendServiceName = this.defaultBackendService.name;
  }
}
