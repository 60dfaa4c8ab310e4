import { refuse } from '../kube/problems';

// JSON allows these as they are, but YAML reads them as line breaks or refuses them.
const UNSAFE_IN_YAML = /[\x7f-\x9f\u2028\u2029\ufeff]/g;

/** JSON that is also YAML. Refuses a number that was rounded when it was read, rather than write another. */
export function exactJson(value: unknown, indent?: string): string {
  const checked = (key: string, member: unknown): unknown =>
    typeof member === 'number' && !(Math.abs(member) <= Number.MAX_SAFE_INTEGER)
      ? refuse(
          'over-limit',
          `${key || 'a value'} is too large a number to copy exactly. Make it smaller, or quote it if it is a quantity.`,
        )
      : member;
  return JSON.stringify(value, checked, indent).replace(
    UNSAFE_IN_YAML,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
