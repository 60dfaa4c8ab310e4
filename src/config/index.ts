import { ADDONS } from '../addons';
import { type AddonDefinition, knownAddons } from '../addons/define';
import { valueAt } from '../kube/json';
import { attempt, formatProblem, orThrow, type Problem, refuse, throwIfAny } from '../kube/problems';
import type { Source } from '../manifests/text';
import type { AddonsConfig } from '../schema/props';
import type { RenderResult } from '../workload/render';
import { withSharedSettings } from '../workload/shared-settings';
import { readLayer } from './layer';
import { type MergedConfig, mergeLayers } from './merge';
import { EXTENDS_NEEDS_FILES, renderAll, type RenderedConfig } from './render';

export { isConfig } from './layer';

/** A rendered config whose warnings have their file and line. */
export type RenderedFiles = RenderedConfig & Pick<MergedConfig, 'placeOf'>;

const locate = ({ placeOf }: MergedConfig, problem: Problem): Problem => ({ ...problem, ...placeOf(problem.path) });
const byPlace = (a: Problem, b: Problem): number =>
  (a.file ?? '').localeCompare(b.file ?? '') || (a.line ?? 0) - (b.line ?? 0);

/** Runs a step on a config's value. Its problems get their file and line, and join those found while reading. */
function withPlaces<T>(config: MergedConfig, step: (value: unknown) => T): T {
  const result = attempt(() => step(config.value));
  throwIfAny([...config.problems, ...(result.problems ?? []).map((it) => locate(config, it))].sort(byPlace));
  return orThrow(result);
}

export function renderMerged(config: MergedConfig, { known = ADDONS, mayBeEmpty = false } = {}): RenderedFiles {
  const rendered = withPlaces(config, (value) => renderAll(value, known, { mayBeEmpty }));
  return { ...rendered, warnings: rendered.warnings.map((it) => locate(config, it)), placeOf: config.placeOf };
}

function renderText(source: Source, known: typeof ADDONS): RenderedFiles {
  const layer = readLayer(source);
  const message = EXTENDS_NEEDS_FILES;
  throwIfAny(layer.bases.slice(0, 1).map(({ place }) => ({ id: 'no-effect', path: ['extends'], message, ...place })));
  return renderMerged(mergeLayers([layer]), { known });
}

export interface RenderConfigOptions {
  /** Add-ons of your own. Each one's key is its name in camel case. */
  readonly addons?: readonly AddonDefinition[];
}

/** The same, for a config that also has add-ons of your own. */
export function renderConfig(
  config: (AddonsConfig & Readonly<Record<string, unknown>>) | string,
  options: RenderConfigOptions,
): RenderResult;
/**
 * What `kube-addons synth` does: the objects of every add-on in a config, given as a value or as YAML or JSON text.
 * Throws an `InputError` that lists everything wrong with it.
 */
export function renderConfig(config: AddonsConfig | string): RenderResult;
export function renderConfig(config: AddonsConfig | string, options?: RenderConfigOptions): RenderResult {
  const known = knownAddons(options);
  const { objects, warnings } =
    typeof config === 'string' ? renderText({ name: 'config', text: config }, known) : renderAll(config, known);
  return { objects, warnings: warnings.map(formatProblem) };
}

/** The `spec.kubeDNS` of a kOps cluster that stands for the placement of a config's CoreDNS. */
export function renderKops(merged: MergedConfig): { fragment: object; warnings: string[] } {
  return withPlaces(merged, (config) => {
    const addon = ADDONS.find(({ key, kopsFragment }) => kopsFragment && valueAt(config, [key]));
    if (!addon?.kopsFragment) refuse('no-addon-in-config', 'names no CoreDNS to place. Add coreDns: {}');
    // Reports mistakes anywhere in the config, not only in the part that is used.
    renderAll(config);
    return addon.kopsFragment(withSharedSettings(valueAt(config, [addon.key]), config));
  });
}
