import { readFileSync, statSync } from 'node:fs';
import type { Problem, Result } from '../kube/problems';
import { LIMITS } from '../manifests/limits';
import { mentionsOldRole } from '../rewrite/migrate/spellings';
import type { FoundFile } from './file-tree';
import { replaceFile } from './replace-file';
import { decode, encodingOf, fileProblem, sizeProblem } from './sources';

export interface FileText {
  text: string;
  encoding: string;
}

/** Reads a file, if the old role is named in it. */
export function readIfAffected({ name, realPath }: FoundFile): Result<FileText | undefined> {
  try {
    if (statSync(realPath).size > LIMITS.yamlBytes) return { problems: [sizeProblem(name, LIMITS.yamlBytes)] };
    const bytes = readFileSync(realPath);
    // Without its zeros, the key is the same in any encoding.
    if (!mentionsOldRole(bytes.toString('latin1').replaceAll('\0', ''))) return { value: undefined };
    const text = decode(bytes, name).value?.text;
    if (text && !text.includes('\0')) return { value: { text, encoding: encodingOf(bytes) } };
    const message = 'has the old node role key, but is not UTF-8 text. If it is text, save it as UTF-8.';
    return { problems: [{ id: 'wrong-encoding', file: name, path: [], message }] };
  } catch (error) {
    return { problems: [fileProblem(name, error)] };
  }
}

/** Writes a file in the encoding that it had. Returns why that failed, if it did. */
export async function writeBack({ name, realPath }: FoundFile, { text, encoding }: FileText): Promise<Problem[]> {
  const bytes = Buffer.from(text, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  try {
    await replaceFile(realPath, encoding === 'utf-16be' ? bytes.swap16() : bytes);
    return [];
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const fix = code === 'EACCES' ? "Check its folder's permissions." : 'Fix that and run again.';
    return [
      { id: 'file-error', file: name, path: [], message: `could not be written (${code}), and is unchanged. ${fix}` },
    ];
  }
}
