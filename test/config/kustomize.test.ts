import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { runCli, tempFolder } from '../support/cli';

const CONFIG = 'coreDns: { clusterIP: 10.96.0.10 }\ntraefik: { expose: { type: LoadBalancer } }';
const synth = (...flags: string[]) => runCli(['synth', '-', ...flags], { stdin: CONFIG });
const contentsOf = (folder: string) =>
  readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]);

async function generated() {
  const folder = join(tempFolder(), 'out');
  await synth('--out', folder, '--kustomize');
  return folder;
}

test('--kustomize lists every file, and a later run drops those that are gone', async () => {
  const folder = await generated();
  const listed = () => parse(readFileSync(join(folder, 'kustomization.yaml'), 'utf8')).resources;
  expect(listed()).toEqual(['00-namespaces.yaml', 'coredns.yaml', 'traefik.yaml']);
  await synth('--out', folder, '--kustomize', '--set=traefik=false');
  expect([listed(), readdirSync(folder)]).toEqual([['coredns.yaml'], ['coredns.yaml', 'kustomization.yaml']]);
});

test("--kustomize leaves the user's own kustomization alone", async () => {
  const folder = tempFolder({ 'kustomization.yaml': 'resources: []\n' });
  expect(await synth('--out', folder, '--kustomize')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('was not written by synth'),
  });
  expect(contentsOf(folder)).toEqual([['kustomization.yaml', 'resources: []\n']]);
});

describe('--check', () => {
  test('passes a fresh folder, also with CRLF and files of your own', async () => {
    const folder = await generated();
    for (const [name, text] of contentsOf(folder)) writeFileSync(join(folder, name!), text!.replaceAll('\n', '\r\n'));
    writeFileSync(join(folder, 'mine.yaml'), 'a: 1\n');
    expect(await synth('--out', folder, '--kustomize', '--check')).toEqual({ status: 0, stdout: '', stderr: '' });
  });

  test.each([
    ['traefik.yaml differs', () => {}, ['--set=traefik.replicas=5']],
    ['traefik.yaml is no longer in the config', () => {}, ['--set=traefik=false']],
    ['coredns.yaml differs', (folder) => appendFileSync(join(folder, 'coredns.yaml'), '# mine\n'), []],
    ['coredns.yaml is missing', (folder) => rmSync(join(folder, 'coredns.yaml')), []],
  ])('fails, and writes nothing, when %s', async (message, change, flags) => {
    const folder = await generated();
    change(folder);
    const before = contentsOf(folder);
    expect(await synth('--out', folder, '--kustomize', '--check', ...flags)).toEqual({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
    expect(contentsOf(folder)).toEqual(before);
  });

  test('does not make the folder', async () => {
    const folder = join(tempFolder(), 'out');
    expect([(await synth('--out', folder, '--check')).status, existsSync(folder)]).toEqual([1, false]);
  });
});

test('--check and --kustomize need --out', async () => {
  expect((await synth('--check', '--kustomize')).stderr.match(/Add --out DIR/g)).toHaveLength(2);
});

test('--strict gives nothing on a warning, and the usual output without one', async () => {
  const folder = join(tempFolder(), 'out');
  const refused = { status: 1, stdout: '', stderr: expect.stringMatching(/^warning: .*coreDns\.clusterIP/) };
  expect(await synth('--strict', '--set=coreDns.clusterIP=null')).toEqual(refused);
  expect(await synth('--strict', '--set=coreDns.clusterIP=null', '--out', folder)).toEqual(refused);
  expect(existsSync(folder)).toBe(false);
  expect(await synth('--strict')).toEqual({ ...(await synth()), status: 0 });
});
