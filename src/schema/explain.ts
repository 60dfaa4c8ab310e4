import { closest, distance } from 'fastest-levenshtein';
import type * as z from 'zod';
import { isRecord, type Path } from '../kube/json';
import type { Problem } from '../kube/problems';
import { looksLikeCredential } from './credentials';

type Issue = z.core.$ZodIssue;

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  tuple: 'a list',
  object: 'a map of keys and values',
  record: 'a map of keys and values',
};
const LONGEST_QUOTE = 60;
const CREDENTIAL_AS_KEY = 'has a key that looks like a credential. Remove it.';

/** A pasted key or a file's contents must not end up in a log, so only short, plain values are repeated. */
function show(value: unknown): string {
  if (Array.isArray(value)) return 'this list';
  if (isRecord(value)) return 'this map';
  if (typeof value !== 'string') return typeof value === 'function' ? 'this function' : String(value);
  const isWithheld =
    value.length > LONGEST_QUOTE || /private.key|-----BEGIN/i.test(value) || looksLikeCredential(value);
  return isWithheld ? 'this text' : JSON.stringify(value);
}

/** "Did you mean ...?" where one choice is near enough, and the list of choices where none is. */
export function suggest(word: string, choices: readonly string[]): string {
  const typed = word.slice(0, LONGEST_QUOTE).toLowerCase();
  const lowered = choices.map((choice) => choice.toLowerCase());
  const best = closest(typed, lowered);
  const isNear = distance(typed, best) <= Math.max(2, typed.length / 3);
  const match = isNear ? lowered.indexOf(best) : lowered.findIndex((it) => typed.length > 3 && it.includes(typed));
  return match >= 0 ? `Did you mean ${choices[match]}?` : `Use one of: ${choices.join(', ')}.`;
}

function bound(origin: string, side: 'at least' | 'at most', limit: number | bigint): string {
  if (origin === 'array') return `needs ${side} ${limit} ${limit === 1 ? 'entry' : 'entries'}.`;
  return origin === 'string' ? `must have ${side} ${limit} characters.` : `is out of range. Use ${side} ${limit}.`;
}

/** Zod's hook for issues whose schema has no message of its own. */
export function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  const schema = issue.inst as z.ZodType | undefined;
  if (issue.input === undefined) return `is required. ${schema?.description ?? ''}`.trim();
  switch (issue.code) {
    case 'invalid_type':
      return `is not ${TYPE_NAMES[issue.expected] ?? issue.expected}.${issue.expected === 'string' && typeof issue.input !== 'object' ? ' Put it in quotes.' : ''}`;
    case 'invalid_value':
      return `is not allowed. ${suggest(typeof issue.input === 'object' ? show(issue.input) : String(issue.input), issue.values.map(String))}`;
    case 'too_small':
      return bound(issue.origin, 'at least', issue.minimum);
    case 'too_big':
      return bound(issue.origin, 'at most', issue.maximum);
    case 'unrecognized_keys':
      // One line for each key; `toProblems` takes them apart.
      return issue.keys.map((key) => suggest(key, Object.keys((schema as z.ZodObject).shape))).join('\n');
    default:
      return undefined;
  }
}

const isWrongType = (issue: Issue): issue is z.core.$ZodIssueInvalidType =>
  issue.code === 'invalid_type' && issue.path.length === 0;

export function toProblems(issues: readonly Issue[], parent: Path = []): Problem[] {
  return issues.flatMap((issue): Problem[] => {
    const path = [...parent, ...(issue.path as Path)];
    if (issue.code === 'unrecognized_keys') {
      const hints = issue.message.split('\n');
      return issue.keys.map((key, index) =>
        looksLikeCredential(key)
          ? { path, message: CREDENTIAL_AS_KEY }
          : { path: [...path, key], message: `is not a known key. ${hints[index]}` },
      );
    }
    if (issue.code === 'invalid_key') {
      const isCredential = looksLikeCredential(String(path.at(-1)));
      return isCredential ? [{ path: path.slice(0, -1), message: CREDENTIAL_AS_KEY }] : toProblems(issue.issues, path);
    }
    if (issue.code === 'invalid_union' && issue.input !== undefined && issue.errors.length > 0) {
      // The choices of our unions differ in type, so the one whose type fits is the one that was meant.
      const meant = issue.errors.find((choice) => !choice.some(isWrongType));
      if (meant) return toProblems(meant, path);
      const types = issue.errors.flat().flatMap((it) => (isWrongType(it) ? [TYPE_NAMES[it.expected]] : []));
      return [{ path, message: `${show(issue.input)} is not ${types.join(', or ')}.` }];
    }
    return [{ path, message: issue.input === undefined ? issue.message : `${show(issue.input)} ${issue.message}` }];
  });
}
