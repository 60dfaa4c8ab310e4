import type { IngressGceProps } from '../../schema/props';
import { type Addon, renderAddon, type RenderResult, toResult } from '../../workload/render';
import { build } from './build';
import { refusePastedCredentials } from './guard';
import { ingressGceSchema, type IngressGceSettings } from './schema';

export const ingressGce: Addon<IngressGceSettings> = {
  id: 'ingress-gce',
  schema: ingressGceSchema,
  locate: ({ name, namespace }) => ({ name, namespace: namespace ?? name }),
  build,
  guard: refusePastedCredentials,
};

/**
 * The objects of Google's load balancer controller, for a cluster that you run on Compute Engine. Throws an
 * `InputError` that lists everything wrong with the props.
 */
export function renderIngressGce(props: IngressGceProps): RenderResult {
  return toResult(renderAddon(ingressGce, props));
}
