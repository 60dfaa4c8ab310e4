import * as z from 'zod/mini';
import { deferred } from '../../src/schema/deferred';
import { namedType, optionalProp } from '../../src/schema/documented';
import { fieldsOf } from '../../src/schema/shapes';
import { tryParse } from '../../src/schema/validate';

const settings = () => namedType('Settings', z.strictObject({ port: z._default(z.int(), 53), name: z.string() }));
const holding = (schema: z.ZodMiniType) => z.strictObject({ feature: optionalProp(schema, 'A feature.') });

test('a deferred schema is built once, and only for a value', () => {
  const make = jest.fn(settings);
  const schema = holding(deferred(make));
  expect(schema.parse({})).toEqual({});
  expect(make).not.toHaveBeenCalled();

  for (const name of ['a', 'b']) expect(schema.parse({ feature: { name } })).toEqual({ feature: { name, port: 53 } });
  expect(make).toHaveBeenCalledTimes(1);
});

test.each([{ feature: {} }, { feature: 1 }, { feature: { name: 'a', prot: 1 } }, { port: 1 }])(
  'it explains %j as the schema itself does',
  (input) => {
    const { problems } = tryParse(holding(deferred(settings)), input);
    expect(problems).toHaveLength(1);
    expect(problems).toEqual(tryParse(holding(settings()), input).problems);
  },
);

test('its keys can be listed', () => {
  expect(fieldsOf(deferred(settings)).map(([key]) => key)).toEqual(['port', 'name']);
});
