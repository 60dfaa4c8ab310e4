// `check` knows no add-on. Here our own objects are tied to their config, so that a remedy can name its key.
import * as z from 'zod';
import { addonOf, settingFor } from '../addons';
import { checkObjects } from '../check/check';
import type { Input } from '../check/input/inventory';
import type { CheckOptions, CheckReport } from '../check/report';
import type { Path } from '../kube/json';
import { type Manifest, readTextOrObjects } from '../kube/manifests';
import { formatPath, mapTogether } from '../kube/problems';
import { parse } from '../schema/validate';
import type { RenderedSource } from '.';

const optionsSchema = z
  .strictObject({ namespace: z.string(), ignore: z.array(z.string()), strict: z.boolean() })
  .partial();

/** Where a setting is in the config file: under its add-on, else among the shared ones, else the add-on itself. */
function lineOf(addon: Path, key: Path, lineAt: RenderedSource['lineAt']): number {
  const own = lineAt([...addon, ...key]);
  const isShared =
    (key[0] === 'placement' || key[0] === 'cluster') && own === lineAt(addon) && lineAt(key) !== lineAt([]);
  return isShared ? lineAt(key) : own;
}

function tiedTo(manifest: Manifest, addon: Path, lineAt?: RenderedSource['lineAt']): Input {
  return {
    ...manifest,
    inConfig(wanted) {
      const setting = wanted && settingFor(manifest.object, wanted);
      return {
        remedy: setting && `Set ${formatPath(addon)}.${setting.join(' ')}.`,
        line: lineAt && lineOf(addon, setting?.[0].split('.') ?? [], lineAt),
      };
    },
  };
}

/** A manifest to check. It may be one that we generated. */
export function inputOf(manifest: Manifest): Input {
  const addon = addonOf(manifest.object);
  return addon ? tiedTo(manifest, [addon.key]) : manifest;
}

export function inputsOfConfig({ addons, lineAt }: RenderedSource, file: string): Input[] {
  return addons.flatMap(({ path, objects }) => objects.map((object) => tiedTo({ object, file }, path, lineAt)));
}

/**
 * Says where each workload's pods can run and what will go wrong, before anything is applied.
 *
 * @param manifests - What will be applied: YAML or JSON text, or objects.
 * @param snapshot - The cluster, in the same forms: any `kubectl get -o json` output that includes the nodes.
 * @throws InputError if either cannot be read, the manifests are empty or the snapshot has no nodes.
 */
export function checkManifests(
  manifests: string | readonly object[],
  snapshot: string | readonly object[],
  options: CheckOptions = {},
): CheckReport {
  const [wanted = [], live = []] = mapTogether(Object.entries({ manifests, snapshot }), ([name, input]) =>
    readTextOrObjects(name, input),
  );
  return checkObjects(wanted.map(inputOf), { manifests: live }, parse(optionsSchema, options));
}
