import { CORE_SCHEMA, dump } from 'js-yaml';
import { isRecord, plainCopy } from '../json';
import { refuse } from '../problems';
import { remember } from '../remember';

// The library's layout is a third of the time of a fleet, and it cannot be told which words kubectl would misread.
// So this indents the maps and lists and writes printable ASCII, and leaves every other scalar to the library.

const READ_AS_TEXT = /^(?:[A-Za-z/]|--?[A-Za-z]|\d+(?:m|[KMGT]i)$)/;
// The parser in cdk8s takes a bare exponent, such as `e0`, for a number.
const YAML_11_WORD = /^(?:y|n|yes|no|on|off|true|false|null|e[+-]?\d+)$/i;
// A block that ends in blank lines would need a document end after it.
const UNSAFE_IN_BLOCK = /^\s|[\r\x7f-\x9f\u2028\u2029\ufeff]|\n\n$/;
const ASCII_LINES = /^[ -~\n]*$/;
// These would start a map or a comment, or be trimmed.
const UNSAFE_WITHOUT_QUOTES = /: | #|[: ]$/;
/** YAML needs a `?` before a longer key. */
const LONGEST_KEY = 1024;

// kubectl reads YAML 1.1 with Go's number syntax, in which `on`, `0o14` and `1e_3` are not text.
const readsAsText = (text: string): boolean => READ_AS_TEXT.test(text) && !YAML_11_WORD.test(text);

function dumpScalar(value: unknown, forceQuotes = false): string {
  return dump(value, { schema: CORE_SCHEMA, lineWidth: -1, quotingType: '"', forceQuotes }).slice(0, -1);
}

const textOnOneLine = remember((text) => {
  if (ASCII_LINES.test(text) && !text.includes('\n'))
    return readsAsText(text) && !UNSAFE_WITHOUT_QUOTES.test(text) ? text : JSON.stringify(text);
  // The library would quote every flag for its dash.
  const word = text.replace(/^-/, 'a');
  return readsAsText(text) && dumpScalar(word) === word ? text : dumpScalar(text, true);
});

const textOnManyLines = remember((text) => {
  const needsQuotes = UNSAFE_IN_BLOCK.test(text);
  if (needsQuotes || !ASCII_LINES.test(text)) return dumpScalar(text, needsQuotes);
  return `${text.endsWith('\n') ? '|' : '|-'}\n${text.replace(/\n$/, '').replace(/^(?=.)/gm, '  ')}`;
});

/** A scalar or an empty collection. */
function leaf(value: unknown, indent: string): string {
  if (typeof value === 'boolean' || Number.isSafeInteger(value)) return String(value);
  if (typeof value !== 'string') return isRecord(value) ? '{}' : dumpScalar(value ?? null);
  if (!value.includes('\n')) return textOnOneLine(value);
  return textOnManyLines(value).replace(/\n(?=[^\n])/g, `\n${indent}`);
}

/** What follows a key's colon or an item's dash, to the end of its last line. */
function tail(member: unknown, indent: string, isItem: boolean): string {
  const value = isRecord(member) && typeof member.toJSON === 'function' ? plainCopy(member) : member;
  const inner = `${indent}  `;
  const lines = block(value, inner);
  return lines ? (isItem ? ' ' : `\n${inner}`) + lines : ` ${leaf(value, indent)}\n`;
}

/** The lines of a list or a map, the first without its indent. Empty for anything else. */
function block(value: unknown, indent: string): string {
  let lines = '';
  if (Array.isArray(value)) {
    for (const item of value) lines += `${lines && indent}-${tail(item, indent, true)}`;
  } else if (isRecord(value)) {
    for (const name of Object.keys(value)) {
      if (value[name] === undefined) continue;
      const key = textOnOneLine(name);
      const isLong = key.length > LONGEST_KEY;
      lines += `${lines && indent}${isLong ? `? ${key}\n${indent}` : key}:${tail(value[name], indent, isLong)}`;
    }
  }
  return lines;
}

/** One YAML document in which every string reads back as the same string, in kubectl too. */
export function toYamlDocument(value: unknown): string {
  return block(value, '') || `${leaf(value, '')}\n`;
}

/** Writes objects as one YAML stream for `kubectl apply -f -`. The same objects always give the same bytes. */
export function toYaml(objects: readonly object[]): string {
  if (!Array.isArray(objects)) {
    refuse('wrong-type', 'toYaml takes an array. From a render function, give it result.objects.');
  }
  try {
    return objects.map((object) => `---\n${toYamlDocument(object)}`).join('');
  } catch {
    return refuse('wrong-type', 'toYaml takes plain data. Remove functions, big integers and circular references.');
  }
}
