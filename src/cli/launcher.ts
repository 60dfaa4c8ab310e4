// Compiling the bundle takes longer than a synth, so V8's compiled code is kept beside it for the next run.
// (Node 22 has this built in, and Node 20 has not.) The cache holds no input, and is only as writable as the bundle.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';

/** Filled in by the bundler. V8 itself tells two sources apart only by their length. */
declare const BUNDLE_HASH: string;

const bundle = join(__dirname, 'commands.js');
// Each command compiles other functions.
const command = /^[a-z]+$/.exec(process.argv[2] ?? '')?.[0] ?? 'other';
const cache = join(__dirname, 'cache', [command, BUNDLE_HASH, process.version, process.arch].join('-'));

function readCache(): Buffer | undefined {
  try {
    return readFileSync(cache);
  } catch {
    return undefined;
  }
}

function writeCache(script: Script): void {
  const temporary = `${cache}.${process.pid}`;
  try {
    mkdirSync(dirname(cache), { recursive: true });
    writeFileSync(temporary, script.createCachedData());
    renameSync(temporary, cache);
  } catch {
    // A read-only install only starts more slowly.
    if (existsSync(temporary)) rmSync(temporary);
  }
}

const cachedData = readCache();
const script = new Script(readFileSync(bundle, 'utf8'), { filename: bundle, cachedData });
if (script.cachedDataRejected !== false) process.on('exit', (code) => code === 0 && writeCache(script));
(script.runInThisContext() as (load: NodeJS.Require) => void)(require);
