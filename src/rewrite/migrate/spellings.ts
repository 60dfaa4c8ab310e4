import { CONTROL_PLANE_KEY, LEGACY_ROLE_KEY } from '../../kube/well-known';

const roleOf = (key: string): string => key.slice(key.indexOf('/') + 1);
const [OLD_ROLE, NEW_ROLE] = [roleOf(LEGACY_ROLE_KEY), roleOf(CONTROL_PLANE_KEY)];

// As written, or as helm --set, JSONPath, JSON, a JSON pointer, a URL or a Prometheus label spells it.
const PREFIX = String.raw`node[-_]role\\*[._]kubernetes\\*[._]io(?:\\*/|\\u002f|~1|%2f|_)`;
// A longer key is another key, but the dash that ends `kubectl taint nodes KEY-` is not part of it.
const END = '(?![-_.]*[a-z0-9])';

const OLD_KEY = new RegExp(`(${PREFIX})${OLD_ROLE}${END}`, 'gi');
const EITHER_KEY = new RegExp(`${PREFIX}(?:${OLD_ROLE}|${NEW_ROLE})`, 'i');

// kOps and older installers set `kubernetes.io/role` to the old word. It is found as a label, a selector or a requirement.
const OLD_ROLE_VALUE = new RegExp(
  String.raw`(?<![\w.-])kubernetes\\*\.io(?:/|~1)role(?:["']?\s*(?::|!?==?)\s*["']?|\s+(?:not)?in\s*\([\w, ]{0,80}|(?:(?!\bkey\b)[^}]){0,200}?\bvalues?\b["']?:(?:(?!\bkey\b)[^}\]:]){0,200}?)(?<![\w/-])${OLD_ROLE}(?![\w-])`,
  'gi',
);

export const findOldRoleValues = (text: string): number[] =>
  Array.from(text.matchAll(OLD_ROLE_VALUE), ({ index }) => index);

export const mentionsOldRole = (text: string): boolean => mentionsOldKey(text) || text.search(OLD_ROLE_VALUE) >= 0;

export function mentionsOldKey(text: string): boolean {
  return text.search(OLD_KEY) >= 0;
}

export function mentionsEitherKey(text: string): boolean {
  return EITHER_KEY.test(text);
}

export function findOldKeys(text: string): { offset: number; spelling: string }[] {
  return Array.from(text.matchAll(OLD_KEY), (match) => ({ offset: match.index, spelling: match[0] }));
}

/** Puts the new key for the old, escaped as the old one was. */
export function respell(text: string): string {
  return text.replace(OLD_KEY, (_, prefix: string) => {
    const role = prefix.endsWith('_') ? NEW_ROLE.replace('-', '_') : NEW_ROLE;
    return prefix.replace(/[a-z]{2,}/gi, (word) => word.toLowerCase()) + role;
  });
}
