import type { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import { traefik } from '../addons/traefik';
import { refuse } from '../kube/problems';
import { AddonConstruct, podOf } from './addon-construct';
import { addPolicies, peerOf } from './policies';
import type { PodSelection, TraefikProps } from './props';
import { renderConstruct } from './render';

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
    super(scope, id, renderConstruct(traefik, scope, id, props));
    this.service = this.node.findChild('service') as ApiObject;
    this.serviceName = this.service.name;
    this.ingressClassName = this.objects.ingressClass?.name;
    this.gatewayClassName = this.objects.gatewayClass?.name;
  }

  /**
   * Lets Traefik reach an app, with a NetworkPolicy in the app's own namespace. No policy is put on Traefik, so it still
   * reaches the API server and every other app. Like any ingress policy, it denies the app whatever no policy allows.
   *
   * @returns The policy for each namespace that the pods are in.
   */
  allowRequestsTo(pods: PodSelection): ApiObject[] {
    if (podOf(this)?.hostNetwork) {
      const message =
        "is on the host network, where no policy can select it. Allow its nodes' addresses with an ipBlock.";
      refuse('no-effect', message, { file: this.node.path });
    }
    const spec = { policyTypes: ['Ingress'], ingress: [{ from: [peerOf(this)] }] };
    return addPolicies(pods, this, { method: 'allowRequestsTo', purpose: 'requests', spec });
  }
}
