import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';

/** The patterns of one ignore file, and the folder that they are relative to. */
interface Layer {
  folder: string;
  patterns: Ignore;
}

/** The ignore files that apply in a folder, the nearest last. */
export type IgnoreRules = readonly Layer[];

type OnError = (path: string, error: unknown) => void;

const newPatterns = (): Ignore => ignore({ ignorecase: false, allowRelativePaths: true });
const isRepository = (folder: string): boolean => existsSync(join(folder, '.git'));
const withSlash = (folder: string): string => (folder.endsWith(sep) ? folder : folder + sep);
const pathIn = ({ folder }: Layer, path: string): string => path.slice(withSlash(folder).length).replaceAll(sep, '/');

export const isInside = (folder: string, path: string): boolean => withSlash(path).startsWith(withSlash(folder));

export function isIgnored(rules: IgnoreRules, path: string, isFolder: boolean): boolean {
  for (const layer of rules.toReversed()) {
    const { ignored, unignored } = layer.patterns.test(pathIn(layer, path) + (isFolder ? '/' : ''));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** The rules inside a folder, given those around it. */
export function rulesIn(folder: string, outer: IgnoreRules, onError: OnError): IgnoreRules {
  const isTop = isRepository(folder);
  // The folder is entered because it was named, or a nearer file says so. An outer file must not hide all it holds.
  const rules = (isTop ? [] : outer).map((layer) => {
    const path = `${pathIn(layer, folder)}/`;
    if (!layer.patterns.ignores(path)) return layer;
    const exception = `!/${path.replace(/[\\*?[\]]/g, '\\$&')}`;
    return { ...layer, patterns: newPatterns().add(layer.patterns).add(exception) };
  });
  for (const name of isTop ? [join('.git', 'info', 'exclude'), '.gitignore'] : ['.gitignore']) {
    const file = join(folder, name);
    if (!existsSync(file) || !statSync(file).isFile()) continue;
    try {
      rules.push({ folder, patterns: newPatterns().add(readFileSync(file, 'utf8')) });
    } catch (error) {
      onError(file, error);
    }
  }
  return rules;
}

/** The rules from a folder's parents: up to the top of its repository or, outside one, up to the working folder. */
export function rulesAround(folder: string, onError: OnError): IgnoreRules {
  let top = folder;
  while (!isRepository(top) && dirname(top) !== top) top = dirname(top);
  if (!isRepository(top)) top = isInside(process.cwd(), folder) ? process.cwd() : folder;
  let rules: IgnoreRules = [];
  for (const name of relative(top, folder).split(sep).filter(Boolean)) {
    rules = rulesIn(top, rules, onError);
    top = join(top, name);
  }
  return rules;
}
