import { describe, namedSchemas, type Node, referenceOf } from './model';

const INTRODUCTION = `# Props reference

<!-- Generated from the schemas by \`npm run generate\`. Edit those, not this. -->

Props are the same in \`addons.yaml\` and in code. Each heading is the name of an exported TypeScript type.
`;

/** Kubernetes' own shapes have no descriptions here, and get one line instead of a table. */
const isKubernetesShape = ({ properties = {} }: Node): boolean =>
  Object.values(properties as Record<string, Node>).every(({ description }) => !description);

function typeOf(node: Node, mention: (name: string) => string): string {
  const reference = referenceOf(node);
  if (reference) return mention(reference);
  if (node.enum) return node.enum.map((value) => `\`${String(value)}\``).join(', ');
  if (node.anyOf) return [...new Set(node.anyOf.map((choice) => typeOf(choice, mention)))].join(' or ');
  if (node.type === 'array') return `list of ${typeOf(node.items as Node, mention)}`;
  if (node.type === 'object') return `map of ${typeOf(node.additionalProperties as Node, mention)}`;
  return [node.type ?? 'any'].flat().join(' or ');
}

export function referencePage(): string {
  const schemas = namedSchemas();
  // A Set visits what is added while it is walked, so each type follows the first one that mentions it.
  const names = new Set(['AddonsConfig', 'AddonCommonProps']);
  const mention = (name: string): string => (names.add(name), `[${name}](#${name.toLowerCase()})`);
  const sections: string[] = [];
  for (const name of names) {
    const node = schemas[name] ?? {};
    const rows = Object.entries(isKubernetesShape(node) ? {} : (node.properties as Record<string, Node>)).map(
      ([key, prop]) => {
        const { meaning, whenOmitted = '' } = describe(prop);
        const omitted = node.required?.includes(key) ? '**Required**' : whenOmitted.replace(/\.$/, '');
        return `| \`${key}\` | ${typeOf(prop, mention)} | ${meaning} | ${omitted} |\n`;
      },
    );
    const table = `| Prop | Type | Meaning | When omitted |\n|---|---|---|---|\n${rows.join('')}`;
    sections.push(`## ${name}\n\n${rows.length > 0 ? table : `${node.description}\n`}`);
  }
  return [INTRODUCTION, ...sections].join('\n');
}
