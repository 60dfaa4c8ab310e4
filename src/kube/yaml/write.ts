import { CORE_SCHEMA, DEFAULT_SCALAR_STYLE_RULES, jsToAst, present, SCALAR_STYLE, type ScalarLayout } from 'js-yaml';
import { refuse } from '../problems';

const READ_AS_TEXT = /^(?:[A-Za-z/]|--?[A-Za-z]|\d+(?:m|[KMGT]i)$)/;
// The parser in cdk8s takes a bare exponent, such as `e0`, for a number.
const YAML_11_WORD = /^(?:y|n|yes|no|on|off|e[+-]?\d+)$/i;
const UNSAFE_IN_BLOCK = /^\s|[\r\x7f-\x9f\u2028\u2029\ufeff]/;

// kubectl reads YAML 1.1 with Go's number syntax, in which `on`, `0o14` and `1e_3` are not text.
function quoteForKubectl(layout: ScalarLayout): void {
  const { tag, value } = layout.node;
  if (!tag.endsWith(':str')) return;
  const isSafe = value.includes('\n')
    ? !UNSAFE_IN_BLOCK.test(value)
    : READ_AS_TEXT.test(value) && !YAML_11_WORD.test(value);
  if (!isSafe) layout.style = SCALAR_STYLE.DOUBLE_QUOTED;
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

/** Writes objects as one YAML stream for `kubectl apply -f -`. The same objects always give the same bytes. */
export function toYaml(objects: readonly object[]): string {
  if (!Array.isArray(objects)) refuse('toYaml takes an array. From a render function, give it result.objects.');
  return objects.map((object) => `---\n${toYamlDocument(object)}`).join('');
}
