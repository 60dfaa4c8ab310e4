import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

export const ROOT = join(__dirname, '../..');

/** Runs a program in a folder as a user would: without the variables of the npm that started the tests. */
export function tryIn(cwd: string, program: string, ...args: string[]) {
  const inherited = Object.entries(process.env).filter(
    ([key]) => !/^(npm_(?!config_(registry|cache|userconfig)$)|NODE_PATH$)/.test(key),
  );
  const env = { ...Object.fromEntries(inherited), CDK8S_CHECK_UPGRADE: 'false', npm_config_update_notifier: 'false' };
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd, env, encoding: 'utf8' });
  if (error) throw error;
  return { status, stdout, stderr };
}

export function runIn(cwd: string, program: string, ...args: string[]) {
  const result = tryIn(cwd, program, ...args);
  if (result.status !== 0) throw new Error(`${program} ${args.join(' ')} failed:\n${result.stdout}${result.stderr}`);
  return result;
}
