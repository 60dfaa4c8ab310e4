import { isRecord, type Path, valueAt } from '../kube/json';
import { attempt, orThrow, type Problem, refuse, throwIfAny } from '../kube/problems';
import { readDocuments, type YamlDocument } from '../manifests/documents';
import { LIMITS, MIB } from '../manifests/limits';
import type { Source } from '../manifests/text';
import { asTyped, inAnyCase } from './as-typed';
import { ADDONS, configSchema } from './schema';

const EXAMPLE = 'The shortest config is: coreDns: {}';

export interface ConfigFile {
  value: unknown;
  lineAt(path: Path): number;
  /** Runs a step on the value, and gives its problems their file and line. */
  explain<T>(step: (value: unknown) => T): T;
  locate(problem: Problem): Problem;
}

const documentsOf = (source: Source): YamlDocument[] =>
  readDocuments(source, 'config').filter(({ value }) => value !== null);

/** Whether a text is an add-ons config rather than manifests. */
export function isConfig(source: Source): boolean {
  if (source.text.length > LIMITS.configBytes || /^(?:apiVersion|kind):/m.test(source.text)) return false;
  const value = attempt(() => documentsOf(source)).value?.[0]?.value;
  const known = [...Object.keys(ADDONS), 'placement'];
  return isRecord(value) && !('kind' in value) && Object.keys(value).some((key) => inAnyCase(key, known));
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
    refuse('over-limit', `is over ${LIMITS.configBytes / MIB} MiB, the limit for a config.`, { file });
  const [document, second] = documentsOf(source);
  if (!document) return refuse('empty-input', `is empty. ${EXAMPLE}`, { file });
  if (isRecord(document.value) && 'apiVersion' in document.value) {
    refuse('not-a-config', `holds Kubernetes objects, not a config. For those, use check or place. ${EXAMPLE}`, {
      file,
    });
  }
  if (second)
    refuse('not-a-config', 'starts a second document, and a config is one. Remove the --- before it.', {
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
      const result = attempt(() => step(value));
      throwIfAny([...problems, ...(result.problems ?? [])].map(locate).sort((a, b) => (a.line ?? 0) - (b.line ?? 0)));
      return orThrow(result);
    },
  };
}
