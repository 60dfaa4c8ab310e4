import { isIp } from '../../../schema/addresses';
import { USUAL_PORTS } from './compose';
import { listenersOf } from './listeners';
import type { Directive } from './syntax';

// Whether two Corefiles give the same answers. Where that is in doubt, they count as different.

const REWRITE_MATCHES = ['exact', 'prefix', 'suffix', 'substring', 'regex'];
const UNORDERED_OPTIONS = ['cache', 'forward', 'hosts', 'kubernetes', 'log'];

const compareText = (a: string, b: string): number => Number(a > b) - Number(a < b);

/** A plugin's arguments, with those that may be left out written in. */
export function argumentsOf({ words: [name, ...args] }: Directive): string[] {
  if ((name === 'health' || name === 'ready') && args.length === 0) return [`:${USUAL_PORTS[name]}`];
  if (name === 'loadbalance' && args.length === 0) return ['round_robin'];
  if (name !== 'rewrite' || args.length === 0) return args;
  const [flow = '', field = '', ...rest] = ['stop', 'continue'].includes(args[0] ?? '') ? args : ['stop', ...args];
  const isExact = field === 'name' && rest.length === 2 && !REWRITE_MATCHES.includes(rest[0] ?? '');
  return [flow, field, ...(isExact ? ['exact'] : []), ...rest];
}

const spell = ({ words, block = [] }: Directive): string => JSON.stringify([words, block.map(spell)]);

function oneNameEach(line: Directive): Directive[] {
  const [address = '', ...names] = line.words;
  return isIp(address) ? names.map((name) => ({ words: [address, name] })) : [line];
}

function spellPlugin(plugin: Directive): string {
  const [name = ''] = plugin.words;
  // How long a stopping pod serves is up to drainSeconds.
  const options = (plugin.block ?? [])
    .filter(({ words }) => name !== 'health' || words[0] !== 'lameduck')
    .flatMap((line) => (name === 'hosts' ? oneNameEach(line) : line))
    .map(spell);
  return JSON.stringify([name, argumentsOf(plugin), UNORDERED_OPTIONS.includes(name) ? options.sort() : options]);
}

/** One text for all the ways to write the same plugins. */
export function spellPlugins(plugins: readonly Directive[] = []): string {
  // Plugins run in an order that is compiled in, so only repeats of one keep theirs. An import may hold a forward.
  const groupOf = ({ words: [name = ''] }: Directive): string => (name === 'import' ? 'forward' : name);
  return plugins
    .filter(({ words }) => words[0] !== 'reload')
    .sort((a, b) => compareText(groupOf(a), groupOf(b)))
    .map(spellPlugin)
    .join();
}

function spellCorefile(blocks: readonly Directive[], port: number): string {
  const entries = blocks.flatMap((server) =>
    server.words[0] === 'import'
      ? [{ key: 'import', text: spell(server) }]
      : listenersOf(server, port).map((it) => ({ key: JSON.stringify(it), text: spellPlugins(server.block) })),
  );
  return JSON.stringify(entries.sort((a, b) => compareText(a.key, b.key)));
}

export const isSameCorefile = (a: readonly Directive[], b: readonly Directive[], port: number): boolean =>
  spellCorefile(a, port) === spellCorefile(b, port);
