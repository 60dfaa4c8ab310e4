import type { Io } from './io';
import { main } from './main';

/** Filled in by the bundler. */
declare const PACKAGE_VERSION: string;

function writeOut(text: string): void {
  // A reader such as `head` may leave before the end.
  if (process.stdout.listenerCount('error') === 0) {
    process.stdout.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE') throw error;
    });
  }
  process.stdout.write(text);
}

const io: Io = {
  stdin: () => process.stdin,
  stdout: writeOut,
  stderr: (text) => process.stderr.write(text),
  isTerminal: () => process.stdout.isTTY,
  env: process.env,
};

void main(process.argv.slice(2), io, PACKAGE_VERSION).then((code) => {
  process.exitCode = code;
});
