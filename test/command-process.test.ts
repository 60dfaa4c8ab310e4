// What only the built command, as a process of its own, can show.
import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { renderConfig, toYaml } from '../src';
import { tempFolder } from './support/cli';
import { ROOT } from './support/project';

// Far more output than a pipe holds.
const traefik = Array.from({ length: 40 }, (_, index) => ({
  name: `t${index}`,
  expose: { type: 'ClusterIP' as const },
}));
const expected = toYaml(renderConfig({ traefik }).objects);

function install() {
  const folder = tempFolder({ 'addons.yaml': JSON.stringify({ traefik }) });
  cpSync(join(ROOT, 'lib/bin'), folder, { recursive: true, filter: (path) => !path.endsWith('cache') });
  const synth = (rest = '') => {
    const line = `'${process.execPath}' kube-addons.js synth ${rest}`;
    const { status, stdout, stderr } = spawnSync('bash', ['--norc', '-o', 'pipefail', '-c', line], {
      cwd: folder,
      encoding: 'utf8',
    });
    return { status, stdout, stderr };
  };
  return { cache: join(folder, 'cache'), synth };
}
const FINE = { status: 0, stdout: expected, stderr: '' };

test('every run prints the same bytes: the first, one from the cache, and one after the cache was damaged', () => {
  const { cache, synth } = install();
  expect(synth()).toEqual(FINE);
  expect(readdirSync(cache)).toHaveLength(1);
  expect(synth()).toEqual(FINE);
  writeFileSync(join(cache, readdirSync(cache)[0]!), 'damaged');
  expect(synth()).toEqual(FINE);
});

test('it runs where the cache cannot be written', () => {
  const { cache, synth } = install();
  writeFileSync(cache, 'a file in the way');
  expect(synth()).toEqual(FINE);
});

test('a slow reader gets everything, and one that leaves early is no error', () => {
  const { synth } = install();
  expect(synth('| (sleep 1; cat)')).toEqual(FINE);
  expect(synth('| head -1')).toEqual({ ...FINE, stdout: '---\n' });
});
