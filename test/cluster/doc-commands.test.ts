import { chmodSync } from 'node:fs';
import { dirname } from 'node:path';
import { COMMAND_LINES } from '../support/snippets';
import { useCluster } from './harness';

const cluster = useCluster({ nodes: [] });

// With --help, each program checks its subcommand and flags and does nothing more.
const ONLY_PARSE = `
kubectl() { command kubectl "$@" --help >/dev/null; }
helm() { command helm "$@" --help >/dev/null; }
npx() { :; }; grep() { :; }`;

function parse(line: string) {
  // Helm looks for a post-renderer as soon as it reads the flag.
  const standIn = cluster.writeFile('kube-addons', '#!/bin/sh\n');
  chmodSync(standIn, 0o755);
  const script = `${ONLY_PARSE}\nPATH="$PWD:$PATH"\n${line}`;
  return cluster.tryRun(['bash', '--norc', '-o', 'pipefail', '-c', script], { cwd: dirname(standIn) });
}

test.each(COMMAND_LINES.filter(({ line }) => /(^|\| )(kubectl|helm) /.test(line)))(
  '$place: $line',
  async ({ line }) => {
    expect(await parse(line)).toMatchObject({ status: 0, stderr: '' });
  },
);

test('a wrong flag would be noticed', async () => {
  expect((await parse('kubectl apply --server-sdie -f -')).stderr).toContain('unknown flag');
});
