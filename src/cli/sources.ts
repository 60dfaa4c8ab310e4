import { createReadStream, readFileSync, statSync } from 'node:fs';
import { InputError, type Problem, refuse } from '../kube/problems';
import { LIMITS, MIB } from '../kube/yaml/limits';
import type { Source } from '../kube/yaml/read';
import type { Io } from './io';

export const STANDARD_INPUT = '-';

const FILE_ERRORS: Record<string, string> = {
  ENOENT: 'does not exist. Check the path.',
  EISDIR: 'is a folder. Name a file.',
  ENOTDIR: 'has a file where a folder should be. Check the path.',
  EEXIST: 'is a file. Name a folder.',
  EACCES: 'is not open to you. Check its permissions.',
};

/** The cause and the fix of a failed file operation. */
export function explainFileError(error: unknown): string {
  const { code = '', message } = error as NodeJS.ErrnoException;
  return FILE_ERRORS[code] ?? message;
}

/** A byte-order mark is kept, so that a rewritten file keeps it too. */
export function decode(bytes: Uint8Array, name: string): Source {
  try {
    return { name, text: new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes) };
  } catch {
    return refuse("is not UTF-8 text. Save it as UTF-8; Windows PowerShell's > writes UTF-16.", { file: name });
  }
}

function checkSize(size: number, limit: number, file: string): void {
  if (size > limit)
    refuse(`is over the limit of ${limit / MIB} MiB. Split it, or leave out what is not needed.`, { file });
}

export async function readStream(stream: AsyncIterable<Uint8Array>, name: string, limit: number): Promise<Source> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    checkSize((size += chunk.length), limit, name);
    chunks.push(chunk);
  }
  return decode(Buffer.concat(chunks), name);
}

/** Reads a file, or standard input for `-`, and refuses it unread if it is over the limit. */
export async function readSource(path: string, io: Io, limit = LIMITS.jsonBytes): Promise<Source> {
  if (path === STANDARD_INPUT) return readStream(io.stdin(), 'standard input', limit);
  try {
    const stats = statSync(path);
    // A pipe, as in --cluster <(kubectl get ...), has no size until it is read.
    if (!stats.isFile()) return await readStream(createReadStream(path), path, limit);
    checkSize(stats.size, /\.ya?ml$/i.test(path) ? Math.min(limit, LIMITS.yamlBytes) : limit, path);
    return decode(readFileSync(path), path);
  } catch (error) {
    if (error instanceof InputError) throw error;
    return refuse(explainFileError(error), { file: path });
  }
}

/** Reads every path, and reports all that cannot be read together. */
export async function readSources(paths: readonly string[], io: Io): Promise<Source[]> {
  if (paths.indexOf(STANDARD_INPUT) !== paths.lastIndexOf(STANDARD_INPUT)) refuse('- can be given only once.');
  const sources: Source[] = [];
  const problems: Problem[] = [];
  for (const path of paths) {
    try {
      sources.push(await readSource(path, io));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(...error.problems);
    }
  }
  if (problems.length > 0) throw new InputError(problems);
  return sources;
}
