import { COMMAND_LINES } from '../support/snippets';
import { useCluster } from './harness';

const cluster = useCluster({ nodes: [] });

// With --help, each program checks its subcommand and flags and does nothing more.
const ONLY_PARSE = `
kubectl() { command kubectl "$@" --help >/dev/null; }
helm() { command helm "$@" --help >/dev/null; }
kube-addons() { :; }; npx() { :; }; grep() { :; }`;

const parse = (line: string) =>
  cluster.tryRun([
    'bash',
    '--norc',
    '-o',
    'pipefail',
    '-c',
    `${ONLY_PARSE}\ncd "$(dirname "$0")"\n${line}`,
    cluster.writeFile('cwd', ''),
  ]);

test.each(COMMAND_LINES.filter(({ line }) => /(^|\| )(kubectl|helm) /.test(line)))(
  '$place: $line',
  async ({ line }) => {
    expect(await parse(line)).toMatchObject({ status: 0, stderr: '' });
  },
);

test('a wrong flag would be noticed', async () => {
  expect((await parse('kubectl apply --server-sdie -f -')).stderr).toContain('unknown flag');
});
