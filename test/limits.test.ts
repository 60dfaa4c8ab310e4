import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { tempFolder } from './support/cli';
import { excessiveInput, HEAP_CAP } from './support/excessive-input';

const COMMAND = join(__dirname, '../lib/bin/kube-addons.js');

test.each(excessiveInput(tempFolder()))('$name is refused under a memory cap', ({ args, cause }) => {
  const { status, stdout, stderr } = spawnSync(process.execPath, [HEAP_CAP, COMMAND, ...args], { encoding: 'utf8' });
  expect({ status, stdout, stderr }).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(cause) });
});
