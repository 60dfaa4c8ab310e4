import { EXIT, type Io, printable } from './io';
import { main } from './main';

/** Filled in by the bundler. */
declare const PACKAGE_VERSION: string;

process.stdout.on('error', ({ code, message }: NodeJS.ErrnoException) => {
  // A reader such as `head` may leave before the end.
  if (code === 'EPIPE') return;
  process.stderr.write(`error: standard output could not be written: ${message}\n`);
  process.exit(EXIT.badInput);
});

// There is nowhere left to report this.
process.stderr.on('error', () => undefined);

const io: Io = {
  stdin: () => process.stdin,
  stdout: (text) => process.stdout.write(text),
  stderr: (text) => process.stderr.write(text),
  progress(text) {
    if (process.stderr.isTTY && process.env.TERM !== 'dumb') process.stderr.write(`\r\x1b[K${printable(text)}`);
  },
  isTerminal: () => process.stdout.isTTY,
  env: process.env,
};

void main(process.argv.slice(2), io, PACKAGE_VERSION).then((code) => (process.exitCode = code));
