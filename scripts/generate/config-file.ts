import { ADDONS } from '../../src/addons';
import { ANCHOR_KEY } from '../../src/config/layer';
import { configJsonSchema, type Node } from './model';

const PARTIAL = 'Partial';

const EXTENDS: Node = {
  description: 'Files to merge beneath this one, relative to it.',
  anyOf: [{ type: 'string' }, { type: 'array', items: { type: 'string' } }],
};

const orNull = (node: unknown): Node => ({ anyOf: [asPartial(node as Node), { type: 'null' }] });
const mapValues = <T>(record: Record<string, T>, change: (value: T) => Node): Record<string, Node> =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));

/** The same, for a file that is merged with others: nothing is required, and null removes what they gave. */
function asPartial({ required, $ref, properties, additionalProperties, anyOf, allOf, items, ...rest }: Node): Node {
  return {
    ...rest,
    ...($ref && { $ref: $ref + PARTIAL }),
    ...(properties && { properties: mapValues(properties, orNull) }),
    additionalProperties:
      typeof additionalProperties === 'object' ? orNull(additionalProperties) : additionalProperties,
    anyOf: anyOf?.map(asPartial),
    allOf: allOf?.map(asPartial),
    items: items && asPartial(items as Node),
  };
}

function withFileKeys(config: Node): Node {
  const properties = { ...config.properties, extends: EXTENDS };
  const orFalse = ADDONS.map(({ key }) => [key, { anyOf: [config.properties?.[key], { const: false }] }]);
  return {
    ...config,
    properties: { ...properties, ...Object.fromEntries(orFalse) },
    patternProperties: { [ANCHOR_KEY.source]: {} },
  };
}

/** What editors check a config file against. A file that extends another may be partial. */
export function configFileJsonSchema(): Node {
  const { $schema, title, definitions, ...root } = configJsonSchema();
  const whole = definitions as Record<string, Node>;
  const config = whole.AddonsConfig ?? root;
  const partial = Object.entries(whole).map(([name, node]) => [name + PARTIAL, asPartial(node)]);
  return {
    $schema,
    title,
    if: { type: 'object', properties: { extends: EXTENDS }, required: ['extends'] },
    then: withFileKeys(asPartial(config)),
    else: withFileKeys(config),
    definitions: { ...whole, ...Object.fromEntries(partial) },
  };
}
