import type { LiveWorkload } from '../../../adoption/live';
import { namespaceOf, type Snapshot, titleOf } from '../../../adoption/snapshot';
import { refuse } from '../../../kube/problems';
import { readDocuments } from '../../../manifests/documents';
import { configMapOf, findMount, keyOf, type Mounted } from './mounts';
import { flatten, parseArgs, type Setting, Settings } from './settings';

/** Traefik takes its settings from a file, or else from flags, or else from the environment, and never from two. */
export interface SettingsSource {
  settings: Settings;
  /** The file that holds them. Ours must not see it, or it would ignore its flags. */
  file?: Mounted;
  /** Arguments that have no effect today. */
  ignoredArgs: string[];
}

const USUAL_FILES = ['/etc/traefik/traefik', 'traefik'].flatMap((base) =>
  ['toml', 'yaml', 'yml'].map((ending) => `${base}.${ending}`),
);
const VARIABLE_PREFIX = 'TRAEFIK_';

/** The image's entry script also takes the program's name as a first argument. */
const argsOf = ({ flags }: LiveWorkload): string[] => (flags[0] === 'traefik' ? flags.slice(1) : flags);
const namedFile = (live: LiveWorkload): string | undefined =>
  new Settings(parseArgs(argsOf(live)).given).get('configfile');

/** The ConfigMaps in which Traefik would find a file of settings. */
export function settingsConfigMaps(live: LiveWorkload): string[] {
  const volumes = [namedFile(live) ?? [], USUAL_FILES].flat().flatMap((path) => findMount(live, path)?.volume ?? []);
  return [...new Set(volumes.flatMap((volume) => configMapOf(volume) ?? []))];
}

function readFile(
  path: string,
  live: LiveWorkload,
  snapshot: Snapshot,
): Omit<SettingsSource, 'ignoredArgs'> | undefined {
  const file = findMount(live, path);
  const name = file && configMapOf(file.volume);
  const namespace = namespaceOf(live.object);
  const reads = `${titleOf(live.object)} reads its settings from ${path}`;
  if (!file || name === undefined) {
    // A folder of another kind may hold anything. A file that is named, or mounted on its own, is certainly there.
    if (path !== namedFile(live) && file?.mount.mountPath !== path) return undefined;
    return refuse(
      'unreadable-settings',
      `${reads}, which no ConfigMap holds. Move them to flags or a ConfigMap first.`,
    );
  }
  const key = keyOf(file);
  if (key === undefined) return undefined;
  const configMap =
    snapshot.named('ConfigMap', name, namespace) ??
    refuse(
      'missing-from-snapshot',
      `${titleOf(live.object)} may read its settings from ConfigMap ${name}, which is not in the snapshot. ` +
        `Add the output of: kubectl get configmap ${name} -n ${namespace} -o json`,
    );
  const text = configMap.data?.[key];
  if (text === undefined) return undefined;
  if (/\.toml$/i.test(path))
    refuse('unreadable-settings', `${reads}, and init does not read TOML. Write them as YAML or as flags first.`);
  const [document] = readDocuments({ name: `ConfigMap ${name}, key ${key}`, text });
  return { settings: new Settings(flatten(document?.value)), file };
}

/** A value from a Secret stays there: the flag refers to its variable. */
function fromVariables({ container }: LiveWorkload): Setting[] {
  return (container.env ?? [])
    .filter(({ name }) => name.startsWith(VARIABLE_PREFIX))
    .map(({ name, value }) => ({
      name: name
        .slice(VARIABLE_PREFIX.length)
        .toLowerCase()
        .replace(/_(\d+)(?=_)/g, '[$1]')
        .replaceAll('_', '.'),
      value: value ?? `$(${name})`,
    }));
}

export function readSettings(live: LiveWorkload, snapshot: Snapshot): SettingsSource {
  const args = argsOf(live);
  const { given, unread } = parseArgs(args);
  for (const path of [namedFile(live) ?? [], USUAL_FILES].flat()) {
    const found = readFile(path, live, snapshot);
    if (!found) continue;
    const ignored = given.filter(({ name }) => name.toLowerCase() !== 'configfile');
    return { ...found, ignoredArgs: [...ignored.map(({ name }) => `--${name}`), ...unread] };
  }
  const flags = given.filter(({ name }) => name.toLowerCase() !== 'configfile');
  const settings = args.length > 0 ? flags : fromVariables(live);
  const [program = 'traefik'] = (live.container.command ?? []) as string[];
  if (settings.length === 0 || !/(?:traefik|entrypoint\.sh)$/.test(program)) {
    refuse(
      'unreadable-settings',
      `${titleOf(live.object)} gives Traefik its settings in a way that init cannot read, such as a script, envFrom ` +
        "or a file in the image. Move them to the container's args first.",
    );
  }
  return { settings: new Settings(settings), ignoredArgs: unread };
}
