import { renderKopsFragment } from '../addons/coredns/kops';
import { type Path, valueAt } from '../kube/json';
import { formatProblem, refuse } from '../kube/problems';
import type { Source } from '../kube/yaml/read';
import type { AddonsConfig } from '../schema/props';
import type { RenderResult } from '../workload/render';
import type { RenderedAddon } from './clashes';
import { readConfig } from './read';
import { propsAt, renderAll } from './render';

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
    const at = ['coreDns'];
    if (valueAt(config, at) === undefined) refuse('names no CoreDNS to place. Add coreDns: {}');
    // Reports mistakes anywhere in the config, not only in the part that is used.
    renderAll(config);
    return renderKopsFragment(propsAt(config, at));
  });
}
