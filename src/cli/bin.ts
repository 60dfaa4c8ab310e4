import { fstatSync, writeSync } from 'node:fs';
import type { Io } from './io';
import { main } from './main';

/** Filled in by the bundler. */
declare const PACKAGE_VERSION: string;

const streams = new Map<number, NodeJS.WriteStream>();

/** Writes straight to a file or pipe, since setting up Node's stream for one takes a tenth of a synth. */
function writerTo(descriptor: number, openStream: () => NodeJS.WriteStream): (text: string) => void {
  const giveUp = (error: NodeJS.ErrnoException): void => {
    // A reader such as `head` may leave before the end.
    if (error.code === 'EPIPE') return;
    if (descriptor === 1) writeSync(2, `error: standard output could not be written: ${error.message}\n`);
    process.exit(2);
  };
  return (text) => {
    let rest = Buffer.from(text);
    try {
      // A terminal needs the stream, which knows its encoding.
      while (!streams.has(descriptor) && rest.length > 0 && !fstatSync(descriptor).isCharacterDevice()) {
        rest = rest.subarray(writeSync(descriptor, rest));
      }
    } catch (error) {
      // A full pipe needs the stream too, which can wait.
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') return giveUp(error as NodeJS.ErrnoException);
    }
    if (rest.length === 0) return;
    if (!streams.has(descriptor)) streams.set(descriptor, openStream().on('error', giveUp));
    streams.get(descriptor)?.write(rest);
  };
}

const io: Io = {
  stdin: () => process.stdin,
  stdout: writerTo(1, () => process.stdout),
  stderr: writerTo(2, () => process.stderr),
  isTerminal: () => process.stdout.isTTY,
  env: process.env,
};

void main(process.argv.slice(2), io, PACKAGE_VERSION).then((code) => {
  process.exitCode = code;
  // With nothing left to write, freeing the heap piece by piece would only take time.
  if (streams.size === 0) process.exit();
});
