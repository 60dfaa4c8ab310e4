import type { Path } from '../../../kube/json';
import { CONTROL_CHARACTER } from '../../../schema/fields';

export const CONFIG_FOLDER = '/etc/coredns';

/** A line of a Corefile, with the lines between its braces. A server block is one too: its words are its zones. */
export interface Directive {
  words: string[];
  block?: Directive[];
  /** The prop that it came from. Absent where it is the parent's. */
  path?: Path;
  /** Where it stands in a verbatim Corefile. */
  line?: number;
}

export const named = (lines: readonly Directive[] | undefined, name: string): Directive[] =>
  lines?.filter(({ words }) => words[0] === name) ?? [];

export const canonicalZone = (zone: string): string => zone.toLowerCase().replace(/(?<=.)\.$/, '');

/** Why CoreDNS would not read a word back as the same text, however it is quoted. */
export function whyUnwritable(word: string): string | undefined {
  if (CONTROL_CHARACTER.test(word) || word.includes('\ufeff')) return 'holds a line break or a control character';
  if (word === '{' || word === '}') return 'is a lone brace, which opens or closes a block even in quotes';
  if (/\{[$%]/.test(word)) return 'holds {$ or {%, which CoreDNS replaces with an environment variable even in quotes';
  if (/(?<!\\)(?:\\\\)*\\(?:"|$)/.test(word))
    return 'has a backslash before a quote or at its end, which cannot be escaped';
  return undefined;
}

// Backslashes stay single: inside quotes, CoreDNS unescapes only a quote.
function writeWord(word: string): string {
  return word === '' || /[\s#"]/.test(word) ? `"${word.replaceAll('"', '\\"')}"` : word;
}

/** Every word must have passed `whyUnwritable`. */
export function writeCorefile(directives: readonly Directive[], indent = ''): string {
  return directives
    .map(({ words, block }) => {
      const line = indent + words.map(writeWord).join(' ');
      return block?.length ? `${line} {\n${writeCorefile(block, `${indent}    `)}${indent}}\n` : `${line}\n`;
    })
    .join('');
}
