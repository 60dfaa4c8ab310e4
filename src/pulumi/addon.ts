import type * as k8s from '@pulumi/kubernetes';
import type * as pulumi from '@pulumi/pulumi';
import type { AddonDefinition, AddonInstanceProps } from '../custom/types';
import { AddonComponent } from './component';
import type { TakeOverArgs, WithOutputs } from './types';

/** The props of your own add-on. Any value that does not decide which resources exist may be an Output. */
export type AddonArgs<Settings> = WithOutputs<AddonInstanceProps<Settings>> & TakeOverArgs;

/** An add-on of your own, from `defineAddon`. */
export class Addon<Settings = unknown> extends AddonComponent {
  /** Absent unless a port has a `servicePort`. */
  readonly service?: k8s.core.v1.Service;
  readonly serviceName?: pulumi.Output<string>;

  constructor(
    name: string,
    definition: AddonDefinition<Settings>,
    args: AddonArgs<Settings> = {},
    opts?: pulumi.ComponentResourceOptions,
  ) {
    super(definition, name, args, opts);
    this.service = this.resources.service as k8s.core.v1.Service | undefined;
    this.serviceName = this.service && this.field(['service', 'metadata', 'name'], ['service']);
    this.finish({ serviceName: this.serviceName });
  }
}
