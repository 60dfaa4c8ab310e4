import { ADDONS } from '../addons';
import { type Path, valueAt } from '../kube/json';
import { formatProblem, refuse } from '../kube/problems';
import type { Source } from '../kube/yaml/read';
import type { AddonsConfig } from '../schema/props';
import type { RenderResult } from '../workload/render';
import { withSharedSettings } from '../workload/shared-settings';
import { readConfig } from './read';
import { renderAll, type RenderedAddon } from './render';

export { isConfig } from './read';

export interface RenderedSource extends RenderResult {
  addons: RenderedAddon[];
  lineAt(path: Path): number;
}

export function renderConfigSource(source: Source): RenderedSource {
  const file = readConfig(source);
  const { addons, objects, warnings } = file.explain(renderAll);
  return { addons, objects, warnings: warnings.map((it) => formatProblem(file.locate(it))), lineAt: file.lineAt };
}

/**
 * What `kube-addons synth` does: the objects of every add-on in a config, given as a value or as YAML or JSON text.
 * Throws an `InputError` that lists everything wrong with it.
 */
export function renderConfig(config: AddonsConfig | string): RenderResult {
  if (typeof config === 'string') {
    const { objects, warnings } = renderConfigSource({ name: 'config', text: config });
    return { objects, warnings };
  }
  const { objects, warnings } = renderAll(config);
  return { objects, warnings: warnings.map(formatProblem) };
}

/** The `spec.kubeDNS` of a kOps cluster that stands for the placement of a config's CoreDNS. */
export function renderKopsSource(source: Source): { fragment: object; warnings: string[] } {
  const file = readConfig(source);
  return file.explain((config) => {
    const addon = ADDONS.find(({ key, kopsFragment }) => kopsFragment && valueAt(config, [key]));
    if (!addon?.kopsFragment) refuse('no-addon', 'names no CoreDNS to place. Add coreDns: {}');
    // Reports mistakes anywhere in the config, not only in the part that is used.
    renderAll(config);
    return addon.kopsFragment(withSharedSettings(valueAt(config, [addon.key]), config));
  });
}
