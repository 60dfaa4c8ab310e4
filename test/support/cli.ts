import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { main } from '../../src/cli/main';

/** Runs the command in this process. The environment is empty unless given, so no test meets a real kubeconfig. */
export async function runCli(args: string[], { stdin = '' as string | Buffer, isTerminal = false, env = {} } = {}) {
  const output = { stdout: '', stderr: '' };
  const io = {
    stdin: () => Readable.from([Buffer.from(stdin)]),
    stdout: (text) => (output.stdout += text),
    stderr: (text) => (output.stderr += text),
    isTerminal: () => isTerminal,
    env: { PATH: '/nonexistent', ...env },
  };
  const status = await main(args, io, '0.0.0-test');
  return { status, ...output };
}

const folders: string[] = [];
afterAll(() => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

/** A folder with the given files, removed after the test file. */
export function tempFolder(files: Record<string, string | Buffer> = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'kube-addons-'));
  folders.push(folder);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
