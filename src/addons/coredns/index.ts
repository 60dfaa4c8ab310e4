import type { CoreDnsProps } from '../../schema/props';
import { type Addon, renderAddon, type RenderResult, toResult } from '../../workload/render';
import { build } from './build';
import { locate } from './identity';
import { coreDnsSchema, type CoreDnsSettings } from './schema';

export const coreDns: Addon<CoreDnsSettings> = { id: 'coredns', schema: coreDnsSchema, locate, build };

/** The objects of a cluster's DNS. Throws an `InputError` that lists everything wrong with the props. */
export function renderCoreDns(props: CoreDnsProps = {}): RenderResult {
  return toResult(renderAddon(coreDns, props));
}
