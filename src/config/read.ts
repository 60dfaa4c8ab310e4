import { CORE_SCHEMA, mergeTag } from 'js-yaml';
import { isRecord, type Path, valueAt } from '../kube/json';
import { InputError, type Problem, refuse } from '../kube/problems';
import { LIMITS, MIB } from '../kube/yaml/limits';
import { KUBECTL_SCHEMA, readDocuments, type Source, type YamlDocument } from '../kube/yaml/read';
import { asTyped, inAnyCase } from './as-typed';
import { ADDONS, configSchema } from './schema';

// kubectl's integers, so that a file mode in a patch is octal; but not its booleans, so that a key `on` stays text.
const SCHEMA = CORE_SCHEMA.withTags(mergeTag, KUBECTL_SCHEMA.lookupScalarTag('tag:yaml.org,2002:int') ?? []);

const EXAMPLE = 'The shortest config is: coreDns: {}';

export interface ConfigFile {
  value: unknown;
  lineAt(path: Path): number;
  /** Runs a step on the value, and gives its problems their file and line. */
  explain<T>(step: (value: unknown) => T): T;
  locate(problem: Problem): Problem;
}

const documentsOf = (source: Source): YamlDocument[] =>
  readDocuments(source, SCHEMA).filter(({ value }) => value !== null);

/** Whether a text is an add-ons config rather than manifests. */
export function isConfig(source: Source): boolean {
  if (source.text.length > LIMITS.configBytes || /^(?:apiVersion|kind):/m.test(source.text)) return false;
  try {
    const value = documentsOf(source)[0]?.value;
    const known = [...Object.keys(ADDONS), 'placement'];
    return isRecord(value) && !('kind' in value) && Object.keys(value).some((key) => inAnyCase(key, known));
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

function pathAsTyped(root: unknown, path: Path): Path {
  return path.reduce<Path>((typed, key) => {
    const parent = valueAt(root, typed);
    return [...typed, (isRecord(parent) && inAnyCase(String(key), Object.keys(parent))) || key];
  }, []);
}

export function readConfig(source: Source): ConfigFile {
  const file = source.name;
  if (source.text.length > LIMITS.configBytes)
    refuse(`is over ${LIMITS.configBytes / MIB} MiB, the limit for a config.`, { file });
  const [document, second] = documentsOf(source);
  if (!document) return refuse(`is empty. ${EXAMPLE}`, { file });
  if (isRecord(document.value) && 'apiVersion' in document.value) {
    refuse(`holds Kubernetes objects, not a config. For those, use check or place. ${EXAMPLE}`, { file });
  }
  if (second)
    refuse('starts a second document, and a config is one. Remove the --- before it.', {
      file,
      line: second.lineAt([]),
    });

  const { value, problems } = asTyped(configSchema, document);
  const lineAt = (path: Path): number => document.lineAt(pathAsTyped(document.value, path));
  const locate = (problem: Problem): Problem => ({ ...problem, file, line: lineAt(problem.path) });
  return {
    value,
    lineAt,
    locate,
    explain(step) {
      const all = [...problems];
      try {
        const result = step(value);
        if (all.length === 0) return result;
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        for (const problem of error.problems) all.push(problem);
      }
      throw new InputError(all.map(locate).sort((a, b) => (a.line ?? 0) - (b.line ?? 0)));
    },
  };
}
