import type { Draft } from '../../../adoption/draft';
import { tidyText } from '../corefile';
import { readCorefile } from '../corefile/read';

const PROBE_PLUGINS = ['health', 'ready'];

/** The Corefile as it is, unless it is from before the plugins that our probes ask: then it gains a line for each. */
export function withProbePlugins(corefile: string, { notCarried }: Draft): string {
  const text = tidyText(corefile);
  const blocks = readCorefile(text);
  if (!Array.isArray(blocks)) return text;
  const plugins = blocks.flatMap((server) => [server, ...(server.block ?? [])]).map(({ words }) => words[0]);
  const missing = PROBE_PLUGINS.filter((name) => !plugins.includes(name));
  // `ready` waits only for the plugins of its own block.
  const server = blocks.find(({ block }) => block?.some(({ words }) => words[0] === 'kubernetes')) ?? blocks[0];
  const line = server?.block?.find((it) => (it.line ?? 0) > (server.line ?? 0))?.line;
  if (missing.length === 0 || plugins.includes('import') || line === undefined) return text;

  const lines = text.split('\n');
  const indent = /^\s*/.exec(lines[line - 1] ?? '')?.[0] ?? '';
  notCarried.push(`The Corefile changes: it gains ${missing.join(' and ')}, which the probes need.`);
  return lines.toSpliced(line - 1, 0, ...missing.map((name) => indent + name)).join('\n');
}
