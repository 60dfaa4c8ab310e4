import type { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import { coreDns } from '../addons/coredns';
import { valueAt } from '../kube/json';
import { AddonConstruct } from './addon-construct';
import { allowDnsEgress } from './dns-egress';
import { planAddon } from './plan';
import type { CoreDnsProps, PodSelection } from './props';

/**
 * A cluster's DNS. It ignores the chart's namespace, since it has to replace the CoreDNS that the cluster came with.
 * Throws an `InputError` that lists everything wrong with the props.
 */
export class CoreDns extends AddonConstruct {
  /** The Service that pods send their lookups to. */
  readonly service: ApiObject;
  readonly serviceName: string;
  /** The DNS address: `undefined` if the props do not decide it, and the API server picks one. */
  readonly clusterIP: string | undefined;

  constructor(scope: Construct, id: string, props: CoreDnsProps = {}) {
    const plan = planAddon(coreDns, { scope, id, props, followsChart: false });
    super(scope, id, plan);
    this.service = this.node.findChild('service') as ApiObject;
    this.serviceName = this.service.name;
    this.clusterIP = valueAt(plan.roles, ['service', 'spec', 'clusterIP']) as string | undefined;
  }

  /**
   * Lets pods whose egress is restricted reach this DNS, with a NetworkPolicy in their own namespace. No policy is put
   * on the DNS pods, so other clients are unaffected. Like any egress policy, it denies the pods whatever no policy
   * allows them.
   *
   * @returns The policy for each namespace that the pods are in.
   */
  allowLookupsFrom(pods: PodSelection): ApiObject[] {
    return allowDnsEgress(pods, { name: this.workload.name, namespace: this.namespace, selector: this.selector });
  }
}
