import { describe, namedSchemas, type Node, referenceOf } from './model';

const WIDTH = 110;

function comment(node: Node): string {
  const { meaning, whenOmitted } = describe(node);
  const wrap = (text: string): string[] => text.match(new RegExp(`\\S.{0,${WIDTH}}(?= |$)|\\S+`, 'g')) ?? [];
  const lines = [...wrap(meaning), ...(whenOmitted ? wrap(`@defaultValue ${whenOmitted}`) : [])];
  if (lines.length < 2) return lines.map((line) => `/** ${line} */\n`).join('');
  return `/**\n${lines.map((line) => ` * ${line}\n`).join('')} */\n`;
}

function body({ properties = {}, required = [], additionalProperties }: Node): string {
  const fields = Object.entries(properties as Record<string, Node>).map(
    ([name, node]) => `${comment(node)}readonly '${name}'${required.includes(name) ? '' : '?'}: ${typeOf(node)};\n`,
  );
  return `{\n${fields.join('')}${additionalProperties ? 'readonly [field: string]: unknown;\n' : ''}}`;
}

function typeOf(node: Node): string {
  const reference = referenceOf(node);
  if (reference) return reference;
  if (node.enum) return node.enum.map((value) => JSON.stringify(value)).join(' | ');
  if (node.anyOf) return [...new Set(node.anyOf.map(typeOf))].join(' | ');
  if (node.type === 'array') return `readonly (${typeOf(node.items as Node)})[]`;
  if (node.properties) return Object.keys(node.properties).length > 0 ? body(node) : 'Readonly<Record<string, never>>';
  if (node.type === 'object') return `Readonly<Record<string, ${typeOf(node.additionalProperties as Node)}>>`;
  return [node.type ?? 'unknown'].flat().join(' | ').replace('integer', 'number');
}

/** Interfaces with doc comments, so that editors show each prop's meaning and the public API holds no zod. */
export function propTypes(): string {
  const declarations = Object.entries(namedSchemas())
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, node]) => `${comment(node)}export interface ${name} ${body(node)}\n`);
  return `// Generated from the schemas by \`npm run generate\`. Edit those, not this.\n\n${declarations.join('\n')}`;
}
