import type * as k8s from '@pulumi/kubernetes';
import * as pulumi from '@pulumi/pulumi';
import { coreDns } from '../addons/coredns';
import { OLDEST_COREDNS } from '../addons/coredns/corefile/versions';
import { DEFAULT_IMAGES } from '../addons/images';
import { isRecord } from '../kube/json';
import { refuse } from '../kube/problems';
import { versionOfImage } from '../kube/version';
import type { CoreDnsProps, DnsAutoscalerProps, DnsServiceProps, ForwardProps } from '../schema/props';
import { type Renderer, rendererOf } from './attempt';
import { createChildren } from './children';
import { AddonComponent } from './component';
import { isLate } from './inputs';
import { reporting } from './report';
import { addresses, commonSlots, images, listSlots, mapSlots, names, ranges, type Slots } from './stand-ins';
import type { CommonInputs, InputList, InputMap, With } from './types';

type Servers = InputList | With<ForwardProps, { servers: InputList }>;

interface CoreDnsInputs extends CommonInputs {
  clusterIP: pulumi.Input<string>;
  service: With<
    DnsServiceProps,
    {
      secondaryClusterIP: pulumi.Input<string>;
      externalIPs: InputList;
      loadBalancerSourceRanges: InputList;
      annotations: InputMap;
    }
  >;
  upstreams: Servers;
  stubDomains: Readonly<Record<string, Servers>>;
  hosts: Readonly<Record<string, pulumi.Input<string> | InputList>>;
  autoscaler: boolean | With<DnsAutoscalerProps, { image: pulumi.Input<string> }>;
}

/** The props of CoreDNS, of which the namespace, images, addresses, Secret names and annotations may be Outputs. */
export interface CoreDnsArgs extends With<CoreDnsProps, CoreDnsInputs> {
  /**
   * Takes over the CoreDNS that the cluster already has: our fields win over its installer's, and `pulumi destroy`
   * leaves DNS running. The provider needs `upsertExistingObjects: true`.
   * @defaultValue `false`
   */
  readonly takeOver?: boolean;
}

const servers = (n: number): string[] => addresses(n).flatMap((address) => [address, `tls://${address}`]);
const image = images(versionOfImage(DEFAULT_IMAGES.coreDns) ?? OLDEST_COREDNS, OLDEST_COREDNS);

const SLOTS: Slots = {
  ...commonSlots(image),
  ...mapSlots('service.annotations'),
  clusterIP: addresses,
  'service.secondaryClusterIP': addresses,
  ...listSlots('service.externalIPs', addresses),
  ...listSlots('service.loadBalancerSourceRanges', ranges),
  ...listSlots('upstreams', servers),
  ...listSlots('upstreams.servers', servers),
  ...listSlots('stubDomains.*', servers),
  ...listSlots('stubDomains.*.servers', servers),
  ...listSlots('hosts.*', addresses),
  'autoscaler.image': names,
};

// What DNS needs to go on answering. An autoscaler or a policy that is switched off must really go.
// prettier-ignore
const SERVING_ROLES = [
  'namespace', 'serviceAccount', 'clusterRole', 'clusterRoleBinding', 'workload', 'service', 'disruptionBudget',
];

function forcing(render: Renderer): Renderer {
  return (props) => {
    const attempt = render(props);
    for (const { metadata } of Object.values(attempt.roles ?? {})) {
      metadata.annotations = { ...metadata.annotations, 'pulumi.com/patchForce': 'true' };
    }
    return attempt;
  };
}

function splitArgs(args: unknown): { takeOver: boolean; props: unknown } {
  if (!isRecord(args) || isLate(args)) return { takeOver: false, props: args };
  const { takeOver = false, ...props } = args;
  if (typeof takeOver !== 'boolean')
    refuse('must be a plain true or false, not an Output or text.', { path: ['takeOver'] });
  return { takeOver, props };
}

/** A cluster's DNS. */
export class CoreDns extends AddonComponent {
  readonly service: k8s.core.v1.Service;
  readonly serviceName: pulumi.Output<string>;
  /** The address for the kubelets' `clusterDNS`. Resolves once DNS answers. */
  readonly clusterIP: pulumi.Output<string>;

  constructor(name: string, args: CoreDnsArgs = {}, opts?: pulumi.ComponentResourceOptions) {
    super('CoreDns', name, opts, (parent) => {
      const { takeOver, props } = reporting(parent, () => splitArgs(args));
      const render = rendererOf(coreDns);
      const recipe = {
        render: takeOver ? forcing(render) : render,
        slots: SLOTS,
        after: { autoscaler: ['workload'] },
        retained: takeOver ? SERVING_ROLES : undefined,
      };
      return createChildren(parent, name, recipe, props, opts);
    });
    this.service = this.resources.service as k8s.core.v1.Service;
    this.serviceName = this.field(['service', 'metadata', 'name'], ['service']);
    this.clusterIP = this.field<string | undefined>(['service', 'spec', 'clusterIP'], ['service']).apply((fixed) =>
      fixed ? pulumi.output(fixed) : this.service.spec.clusterIP,
    );

    const { namespace, serviceAccountName, serviceName, clusterIP } = this;
    this.registerOutputs({ namespace, serviceAccountName, serviceName, clusterIP });
  }
}
