import {
  boolYaml11Tag,
  constructFromEvents,
  CORE_SCHEMA,
  type Event,
  intYaml11Tag,
  mergeTag,
  NOT_RESOLVED,
  parseEvents,
  type Schema,
  YAMLException,
} from 'js-yaml';
import type { Path } from '../json';
import { refuse } from '../problems';
import { type Excess, findAliasExcess, findJsonDepthExcess, LIMITS, MIB, TOO_DEEP } from './limits';
import { lineFinder, type Position, positionAt, positionsOf } from './positions';

/** Text, and the name by which messages refer to it. */
export interface Source {
  name: string;
  text: string;
}

export interface YamlDocument {
  /** `null` for an empty document. */
  value: unknown;
  lineAt(path: Path): number;
  /** The scalar at a path as it was typed: `1.30`, where the value is the number 1.3. */
  textAt(path: Path): string | undefined;
}

const GO_INTEGER = /^([+-]?)(0x[\da-f]+|0b[01]+|0o?[0-7]+)$/i;
const GO_DECIMAL = /^[+-]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[+-]?\d+)?$/i;

/** kubectl drops every underscore from what starts like a number, and then follows Go's syntax. */
function resolveGoNumber(text: string): number | typeof NOT_RESOLVED {
  const plain = text.replaceAll('_', '');
  const [, sign, digits] = GO_INTEGER.exec(plain) ?? [];
  if (digits) return (sign === '-' ? -1 : 1) * Number(digits.replace(/^0(?=\d)/, '0o'));
  return GO_DECIMAL.test(plain) && Number.isFinite(Number(plain)) ? Number(plain) : NOT_RESOLVED;
}

/** Whether kubectl takes this text for a number when it is not quoted. */
export const readsAsNumber = (text: string): boolean => /^[-+.\d]/.test(text) && resolveGoNumber(text) !== NOT_RESOLVED;

/** YAML as kubectl reads it: `yes` and `off` are booleans and `0644` is octal, but `1:30` and dates are text. */
export const KUBECTL_SCHEMA = CORE_SCHEMA.withTags(mergeTag, boolYaml11Tag, {
  ...intYaml11Tag,
  resolve: resolveGoNumber,
});

function refuseExcess({ name, text }: Source, excess: Excess | undefined): void {
  if (excess) refuse(excess.message, { file: name, line: lineFinder(text.slice(0, excess.offset))(excess.offset) });
}

const LIKELY_CAUSES: [sign: RegExp, fix: string][] = [
  [/(?:^|\s)\{\{/, 'If it is a template, render it first, as with helm template.'],
  [/^```/m, 'Remove the ``` lines that came along from Markdown.'],
  [/^ *\u00a0|[:-]\u00a0/m, 'It has no-break spaces, as text copied from a web page can. Replace them with spaces.'],
];

function explainingYamlErrors<T>({ name, text }: Source, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const place = { file: name, line: error.mark && error.mark.line + 1 };
    if (error.reason.includes('maxDepth')) return refuse(TOO_DEEP, place);
    const fix = LIKELY_CAUSES.find(([sign]) => sign.test(text))?.[1] ?? 'Check the indentation and quoting here.';
    return refuse(
      `is not valid YAML: ${error.reason}. ${error.reason.includes('duplicate') ? 'Keep one.' : fix}`,
      place,
    );
  }
}

/** The parser's events, with offsets into the text, once the text is known to be within the limits. */
export function readEvents(source: Source): Event[] {
  if (source.text.length > LIMITS.yamlBytes) {
    const limit = `${LIMITS.yamlBytes / MIB} MiB`;
    refuse(`is over ${limit}, the limit for YAML. Split it, or save it as JSON.`, { file: source.name });
  }
  const events = explainingYamlErrors(source, () => parseEvents(source.text, { maxDepth: LIMITS.depth }));
  if (source.text.includes('*')) refuseExcess(source, findAliasExcess(events, source.text));
  return events;
}

const LOOKS_LIKE_JSON = /^\s*(?:\[\s*)?\{\s*"/;
// What `kubectl get -o json` twice, or `jq '.items[]'`, puts between two objects.
const BETWEEN_JSON_VALUES = /(?=\{)(?<=^(?:\{.*)?\}[ \t]*\r?\n\s*)/m;

/** The text in pieces, one for each JSON value in a row. Any other text stays whole. */
export function splitJsonValues(text: string): string[] {
  return LOOKS_LIKE_JSON.test(text) && text.includes('\n{') ? text.split(BETWEEN_JSON_VALUES) : [text];
}

/** JSON is YAML too, but the built-in parser reads a large snapshot many times faster. */
function readJson(source: Source): { values: unknown[]; asYaml: string } | undefined {
  if (!LOOKS_LIKE_JSON.test(source.text)) return undefined;
  refuseExcess(source, findJsonDepthExcess(source.text));
  const parts = splitJsonValues(source.text);
  try {
    return { values: parts.map((part): unknown => JSON.parse(part)), asYaml: parts.join('--- ') };
  } catch {
    return undefined;
  }
}

/** Reads every document of a YAML or JSON text. Positions are only worked out when first asked for. */
export function readDocuments(
  { name, text }: Source,
  schema: Schema = KUBECTL_SCHEMA,
  { lastKeyWins = false } = {},
): YamlDocument[] {
  // Joining files with `cat` leaves a byte-order mark at the start of later lines too.
  const source = { name, text: text.replace(/^\ufeff/gm, '') };
  const json = readJson(source);
  const values =
    json?.values ??
    explainingYamlErrors(source, () =>
      constructFromEvents(readEvents(source), {
        source: source.text,
        schema,
        json: lastKeyWins,
        maxTotalMergeKeys: LIMITS.aliasedValues,
      }),
    );

  const yaml = json?.asYaml ?? source.text;
  let roots: Position[] | undefined;
  let lineOf: ((offset: number) => number) | undefined;
  return values.map((value, index) => {
    const locate = (path: Path): Position => {
      roots ??= positionsOf(readEvents({ name, text: yaml }), yaml);
      return positionAt(roots[index] ?? { offset: 0 }, path);
    };
    return {
      value,
      lineAt: (path) => (lineOf ??= lineFinder(yaml))(locate(path).offset),
      textAt: (path) => locate(path).text,
    };
  });
}
