import fc from 'fast-check';

/** Text that some YAML reader takes for something else, or cannot read, unless it is quoted or escaped. */
// prettier-ignore
export const TRICKY_STRINGS = [
  '', ' ', 'true', 'True', 'FALSE', 'on', 'Off', 'yes', 'NO', 'y', 'N', 'null', 'Null', '~', '=', '<<',
  '0123', '089', '1e3', '1234e56', '0x1F', '0X1F', '0o14', '0O14', '0B11', '1e_3', '+_1', '0_x1', '1_000', '1:30', '1.30',
  '.inf', '-.Inf', '.NaN', '2024-01-31', '2024-01-31T10:00:00Z', '100m', '170Mi', '1E', 'e0', '::1', 'fd00::a', '10.0.0.1',
  '*.example.com', '&a', '!a', '%a', '@a', '`a`', '|', '>', '-', '- a', '--flag=a: b', '? a', 'a: b', 'a:', 'a #b', '#a',
  '{a}', '[a]', 'a, b', "it's", '"a"', 'a\\b', 'a ', ' a', 'a\tb', '---', '...', 'é', '😀',
  'a\n', 'a\n\n', '\n', ' \n', '\ta\nb', ' a\nb', 'a\n b', 'a \nb ', 'a\n \n', 'a\r\nb', 'a\n---\nb', 'a\n...\n', 'a\n# b', 'a\n\tb',
  'a\u2028b', 'a\u2029b', 'a\u2028\nb', 'a\x7fb', 'a\x85b', 'a\x85\nb', 'a\xa0', 'a\ufeffb', 'a\x00b', 'a\x1b\nb', 'a\uffffb',
];

const madeOf = (characters: string, maxLength: number) =>
  fc.string({ unit: fc.constantFrom(...characters), maxLength });

export const anyText = fc.oneof(
  madeOf('0123456789_+-.:eExXoObB', 6),
  madeOf('ay \t\n\r#:-|>"\'\\,[]{}&*!\x7f\x85\xa0\u2028\ufeff', 8),
  madeOf('a \t\n#-', 10),
  fc.string({ unit: 'binary', maxLength: 6 }),
);

/** Plain scalars, and what kubectl makes of them. */
// prettier-ignore
export const KUBECTL_SCALARS: [string, unknown][] = [
  ['yes', true], ['Off', false], ['y', true], ['N', false], ['oN', 'oN'], ['~', null], ['0644', 420], ['089', 89],
  ['0o14', 12], ['0O14', 12], ['0x1F', 31], ['0X1F', 31], ['0B11', 3], ['-0x1F', -31], ['1_000', 1000], ['0_x1', 1], ['+_1', 1],
  ['1e3', 1000], ['1e_3', 1000], ['1_0.5', 10.5], ['.5', 0.5], ['1.30', 1.3], ['1:30', '1:30'], ['1.2.3', '1.2.3'], ['_1', '_1'],
  ['0x', '0x'], ['1e999', '1e999'], ['2024-01-31', '2024-01-31'], ['100m', '100m'],
];
