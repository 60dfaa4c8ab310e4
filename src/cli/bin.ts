import { fstatSync, writeSync } from 'node:fs';
import type { Io } from './io';
import { main } from './main';

/** Filled in by the bundler. */
declare const PACKAGE_VERSION: string;

/** Writes straight to a file or pipe, since setting up Node's stream for one takes a tenth of a synth. */
function writerTo(descriptor: number, openStream: () => NodeJS.WriteStream): (text: string) => void {
  let stream: NodeJS.WriteStream | undefined;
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
      while (!stream && rest.length > 0 && !fstatSync(descriptor).isCharacterDevice()) {
        rest = rest.subarray(writeSync(descriptor, rest));
      }
    } catch (error) {
      // A full pipe needs the stream too, which can wait.
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') return giveUp(error as NodeJS.ErrnoException);
    }
    if (rest.length > 0) (stream ??= openStream().on('error', giveUp)).write(rest);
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
});
