export { CONTROL_PLANE_KEY as NEW, LEGACY_ROLE_KEY as OLD } from '../../src/kube/well-known';
import { CONTROL_PLANE_KEY, LEGACY_ROLE_KEY } from '../../src/kube/well-known';

/** Spells out the words OLD and NEW as the two role keys, and OLD~ and NEW~ as a JSON pointer has them. */
export function keys(text: string): string {
  return text.replace(/(OLD|NEW)(~?)/g, (_, word, inPointer) => {
    const key = word === 'OLD' ? LEGACY_ROLE_KEY : CONTROL_PLANE_KEY;
    return inPointer ? key.replace('/', '~1') : key;
  });
}

/** The two sides of a diff whose lines start with a space, + or -, after a common indentation. */
export function sides(diff: string): { before: string; after: string } {
  const lines = keys(diff).split('\n').slice(1, -1);
  const column = Math.min(...lines.filter((line) => /^ *[+-] /.test(line)).map((line) => line.search(/\S/)));
  const side = (without: string) =>
    lines.flatMap((line) => (line[column] === without ? [] : `${line.slice(column + 2)}\n`)).join('');
  return { before: side('+'), after: side('-') };
}
