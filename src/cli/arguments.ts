import { parseArgs, type ParseArgsConfig } from 'node:util';
import { refuse, throwIfAny } from '../kube/problems';
import { suggest } from '../schema/explain';

type Options = NonNullable<ParseArgsConfig['options']>;
type Parsed<T extends Options> = ReturnType<typeof parseArgs<{ options: T; allowPositionals: true }>>;

export function parseArguments<const T extends Options>(args: string[], options: T): Parsed<T> {
  const flags = [...Object.keys(options), 'help'].map((name) => `--${name}`);
  const messages = parseArgs({ args, options, strict: false, tokens: true }).tokens.flatMap((token) => {
    if (token.kind !== 'option') return [];
    const { name, rawName, value } = token;
    if (!Object.hasOwn(options, name)) return `${rawName} is not an option. ${suggest(rawName, flags)}`;
    if (options[name]?.type === 'boolean')
      return value === undefined ? [] : `${rawName} takes no value. Give it alone.`;
    const isMissing = value === undefined || (!token.inlineValue && value.startsWith('--'));
    return isMissing ? `${rawName} needs a value. Write ${rawName} VALUE; --help says which.` : [];
  });
  throwIfAny(messages.map((message) => ({ id: 'usage', path: [], message })));
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    return refuse('usage', (error as Error).message.replaceAll('\n', ' '));
  }
}

/** The choice that a flag's value names, in any letter case. */
export function oneOf<const T extends string>(flag: string, value: string, choices: readonly T[]): T {
  const choice = choices.find((it) => it.toLowerCase() === value.toLowerCase());
  return choice ?? refuse('usage', `${flag}: ${JSON.stringify(value)} is not allowed. ${suggest(value, choices)}`);
}
