import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Small enough that reading any of the large files, or expanding the aliases, would run out of memory. */
export const HEAP_CAP = '--max-old-space-size=128';

const MIB = 2 ** 20;
const HEADER = 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: node-role.kubernetes.io/master }\n';

function aliasBomb(): string {
  const levels = Array.from(
    { length: 12 },
    (_, level) => `l${level + 1}: &l${level + 1} [${Array(9).fill(`*l${level}`)}]`,
  );
  return `l0: &l0 [a]\n${levels.join('\n')}\n`;
}

/** Writes a file past each limit, and gives each command line that reads one, with what it must say. */
export function excessiveInput(folder: string): { name: string; args: string[]; cause: RegExp }[] {
  const write = (name: string, text: string, size?: number): string => {
    const path = join(folder, name);
    writeFileSync(path, text);
    if (size) truncateSync(path, size);
    return path;
  };
  const files = {
    'large YAML': [write('large.yaml', HEADER, 129 * MIB), /limit/],
    'large JSON': [write('large.json', '{"a":', 501 * MIB), /limit/],
    'deep YAML': [write('deep.yaml', `${HEADER}data: ${'['.repeat(MIB)}`), /100 levels/],
    'deep JSON': [
      write('deep.json', `{"node-role.kubernetes.io/master":${'['.repeat(MIB)}${']'.repeat(MIB)}}`),
      /100 levels/,
    ],
    'many aliases': [write('aliases.yaml', HEADER + aliasBomb()), /aliases that expand/],
  } as const;
  const small = write('small.yaml', HEADER);
  const commands = {
    synth: (file: string) => ['synth', file],
    'check of manifests': (file: string) => ['check', file, '--cluster', small],
    'check of a snapshot': (file: string) => ['check', small, '--cluster', file],
    init: (file: string) => ['init', '--cluster', file],
    place: (file: string) => ['place', file, '--control-plane', 'allow'],
    migrate: (file: string) => ['migrate', file, '--check'],
  };
  return Object.entries(commands).flatMap(([command, argsFor]) =>
    Object.entries(files).map(([kind, [path, cause]]) => ({ name: `${command}, ${kind}`, args: argsFor(path), cause })),
  );
}
