import { CORE_SCHEMA, DEFAULT_SCALAR_STYLE_RULES, jsToAst, present, SCALAR_STYLE, type ScalarLayout } from 'js-yaml';
import { isRecord } from '../json';
import { refuse } from '../problems';
import { remember } from '../remember';

const READ_AS_TEXT = /^(?:[A-Za-z/]|--?[A-Za-z]|\d+(?:m|[KMGT]i)$)/;
// The parser in cdk8s takes a bare exponent, such as `e0`, for a number.
const YAML_11_WORD = /^(?:y|n|yes|no|on|off|true|false|null|e[+-]?\d+)$/i;
// A block that ends in blank lines would need a document end after it.
const UNSAFE_IN_BLOCK = /^\s|[\r\x7f-\x9f\u2028\u2029\ufeff]|\n\n$/;

// kubectl reads YAML 1.1 with Go's number syntax, in which `on`, `0o14` and `1e_3` are not text.
const readsAsText = (text: string): boolean => READ_AS_TEXT.test(text) && !YAML_11_WORD.test(text);

function quoteForKubectl(layout: ScalarLayout): void {
  const { tag, value } = layout.node;
  if (!tag.endsWith(':str')) return;
  if (value.includes('\n') ? UNSAFE_IN_BLOCK.test(value) : !readsAsText(value))
    layout.style = SCALAR_STYLE.DOUBLE_QUOTED;
}

const OPTIONS = {
  schema: CORE_SCHEMA,
  lineWidth: -1,
  quoteStyle: 'double',
  scalarStyleRules: [quoteForKubectl, ...Object.values(DEFAULT_SCALAR_STYLE_RULES)],
} as const;

/** One YAML document in which every string reads back as the same string, in kubectl too. */
export function toYamlDocument(value: unknown): string {
  return present(jsToAst(value, CORE_SCHEMA, { noRefs: true }), OPTIONS);
}

// The library weighs five styles for every word, which is a third of the time of a fleet. So for manifests, what follows
// indents the maps and lists and writes bare words, and leaves every other value to it. The text is the same.

const BARE_WORD = /^[\w./=-]{1,200}$/;
const isBare = remember((text) => BARE_WORD.test(text) && readsAsText(text));
const textAsItem = remember((text) => toYamlDocument([text]));
const indented = (lines: string, indent: string): string => lines.replace(/\n(?=[^\n])/g, `\n${indent}`);

/** What follows a key's colon or an item's dash, to the end of its last line. */
function tail(value: unknown, indent: string, isItem: boolean): string {
  if (typeof value === 'string') return isBare(value) ? ` ${value}\n` : indented(textAsItem(value), indent).slice(1);
  if (typeof value === 'boolean' || (Number.isSafeInteger(value) && !Object.is(value, -0)))
    return ` ${String(value)}\n`;
  const inner = `${indent}  `;
  const lines = block(value, inner);
  if (lines) return (isItem ? ' ' : `\n${inner}`) + lines;
  const written = toYamlDocument(isItem ? [value] : { _: value });
  return indented(written.slice(isItem ? 1 : written.indexOf(':') + 1), indent);
}

/** The lines of a list or a plain map, the first without its indent. Empty for anything else. */
function block(value: unknown, indent: string): string {
  let lines = '';
  if (Array.isArray(value)) {
    for (const item of value) lines += `${lines && indent}-${tail(item, indent, true)}`;
  } else if (isRecord(value) && Object.getPrototypeOf(value) === Object.prototype) {
    for (const key of Object.keys(value)) {
      const member = value[key];
      if (member === undefined) continue;
      const entry = isBare(key)
        ? `${key}:${tail(member, indent, false)}`
        : indented(toYamlDocument({ [key]: member }), indent);
      lines += (lines && indent) + entry;
    }
  }
  return lines;
}

/** Writes objects as one YAML stream for `kubectl apply -f -`. The same objects always give the same bytes. */
export function toYaml(objects: readonly object[]): string {
  if (!Array.isArray(objects)) refuse('toYaml takes an array. From a render function, give it result.objects.');
  return objects.map((object) => `---\n${block(object, '') || toYamlDocument(object)}`).join('');
}
