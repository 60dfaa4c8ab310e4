import { realpathSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { type Layer, readLayer } from '../config/layer';
import { type MergedConfig, mergeLayers } from '../config/merge';
import { readSetLayer } from '../config/set';
import { attempt, mapTogether, type Problem, throwIfAny } from '../kube/problems';
import { LIMITS } from '../manifests/limits';
import type { Source } from '../manifests/text';
import type { Io } from './io';
import { readSource, STANDARD_INPUT, tryReadSource } from './sources';

const MOST_FILES = 100;

export const CONFIG_OPTIONS = { set: { type: 'string', multiple: true } } as const;

/** A pipe has no real path, and cannot be reached twice. */
function identityOf(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}

/** A config's files, the lowest first. One that is reached twice counts once, so that it undoes nothing above it. */
async function readLayers(top: Source, io: Io): Promise<Layer[]> {
  const layers: Layer[] = [];
  const problems: Problem[] = [];
  const seen = new Set<string>();

  async function visit(source: Source, above: readonly string[]): Promise<void> {
    const chain = [...above, source.name];
    seen.add(identityOf(source.name));
    const { value: layer, problems: unreadable = [] } = attempt(() => readLayer(source));
    problems.push(...unreadable);
    for (const { path: written, place } of layer?.bases ?? []) {
      const path = isAbsolute(written) ? written : join(dirname(source.name), written);
      const report = (id: string, message: string) => problems.push({ id, path: ['extends'], message, ...place });
      if (chain.map(identityOf).includes(identityOf(path))) {
        report('extends-cycle', `makes a cycle: ${[...chain, path].join(' extends ')}. Remove one of those.`);
      } else if (seen.has(identityOf(path))) {
        continue;
      } else if (seen.size >= MOST_FILES) {
        report('over-limit', `brings in more than ${MOST_FILES} files, which is the limit. Join some of them.`);
      } else {
        const base = await tryReadSource(path === STANDARD_INPUT ? `./${path}` : path, io, LIMITS.configBytes);
        if (base.value) await visit(base.value, chain);
        for (const { id = 'file-error', message } of base.problems ?? []) report(id, `${path} ${message}`);
      }
    }
    if (layer) layers.push(layer);
  }

  await visit(top, []);
  throwIfAny(problems);
  return layers;
}

/** A config with the files that it extends beneath it, and each `--set` on top. */
export async function mergeConfig(source: Source, assignments: readonly string[] = [], io: Io): Promise<MergedConfig> {
  const layers = await readLayers(source, io);
  mapTogether(assignments, (assignment) => layers.push(readSetLayer(assignment, mergeLayers(layers).value)));
  return mergeLayers(layers);
}

export async function readConfig(
  path: string,
  assignments: readonly string[] | undefined,
  io: Io,
): Promise<MergedConfig> {
  return mergeConfig(await readSource(path, io, LIMITS.configBytes), assignments, io);
}
