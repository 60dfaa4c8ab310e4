import type { TraefikProps } from '../../schema/props';
import { type Addon, renderAddon, type RenderResult, toResult } from '../../workload/render';
import { build } from './build';
import { traefikSchema, type TraefikSettings } from './schema';

export const traefik: Addon<TraefikSettings> = {
  id: 'traefik',
  schema: traefikSchema,
  locate: ({ name, namespace }) => ({ name, namespace: namespace ?? name }),
  build,
};

/** The objects of a Traefik ingress controller. Throws an `InputError` that lists everything wrong with the props. */
export function renderTraefik(props: TraefikProps): RenderResult {
  return toResult(renderAddon(traefik, props));
}
