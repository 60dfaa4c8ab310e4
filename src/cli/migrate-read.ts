import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { refuse } from '../kube/problems';
import { LEGACY_ROLE_KEY } from '../kube/well-known';
import { LIMITS, MIB } from '../kube/yaml/limits';
import { isManifestName } from '../rewrite/migrate/advice';
import { mentionsOldKey } from '../rewrite/migrate/spellings';
import type { FoundFile } from './file-tree';

/** The key in a binary file or in UTF-16, which must not be passed over without a word. */
const KEY_AMONG_ZEROS = new RegExp([...LEGACY_ROLE_KEY].join('\\0{0,3}').replaceAll('.', '\\.'));

/** Reads a file, if the old key is in it. A file that is no manifest is only warned of, whatever is wrong with it. */
export function readIfAffected(file: FoundFile, warn: (message: string) => void): string | undefined {
  const complain = isManifestName(file.name) ? (message: string) => refuse(message, { file: file.name }) : warn;
  if (statSync(file.realPath).size > LIMITS.yamlBytes) {
    complain(`is over the limit of ${LIMITS.yamlBytes / MIB} MiB, and was not searched. Split it, or git-ignore it.`);
    return undefined;
  }
  const bytes = readFileSync(file.realPath);
  const isText = !bytes.includes(0);
  const searchable = bytes.toString('latin1');
  if (!(isText ? mentionsOldKey(searchable) : KEY_AMONG_ZEROS.test(searchable))) return undefined;
  if (isText && isUtf8(bytes)) return bytes.toString('utf8');
  complain(
    "has the old role key, but is not UTF-8 text. If it is text, save it as UTF-8; PowerShell's > writes UTF-16.",
  );
  return undefined;
}
