import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';

export interface Result {
  stdout: string;
  stderr: string;
  /** `null` when a signal ended the command. */
  status: number | null;
}

/** A running command, in a process group of its own, whose output is collected. */
export class Child {
  stdout = '';
  stderr = '';
  readonly exited: Promise<Result>;
  readonly process: ChildProcessWithoutNullStreams;
  private running = true;

  constructor([program, ...args]: string[], options: { env: NodeJS.ProcessEnv; cwd?: string }) {
    this.process = spawn(program!, args, { ...options, detached: true });
    this.process.stdout.setEncoding('utf8').on('data', (text) => (this.stdout += text));
    this.process.stderr.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    // A command may exit without reading its input; its status tells the story.
    this.process.stdin.on('error', () => undefined);
    this.process.on('error', (error) => (this.stderr += error.message));
    this.exited = new Promise((resolve) =>
      this.process.on('close', (status) => {
        this.running = false;
        resolve({ stdout: this.stdout, stderr: this.stderr, status });
      }),
    );
  }

  /** Resolves once standard output matches, and rejects if the command ends first. */
  waitForOutput(pattern: RegExp): Promise<RegExpMatchArray> {
    return new Promise((resolve, reject) => {
      const check = () => {
        const match = this.stdout.match(pattern);
        if (!match) return;
        this.process.stdout.off('data', check);
        resolve(match);
      };
      this.process.stdout.on('data', check);
      check();
      void this.exited.then(({ stderr }) => reject(new Error(stderr.trim() || `Ended without printing ${pattern}`)));
    });
  }

  /** Closes standard input and waits for the command to end. */
  finish(input?: string): Promise<Result> {
    this.process.stdin.end(input);
    return this.exited;
  }

  async stop(): Promise<Result> {
    this.signal('SIGTERM');
    const lastResort = setTimeout(() => this.signal('SIGKILL'), 10_000);
    return this.exited.finally(() => clearTimeout(lastResort));
  }

  private signal(signal: NodeJS.Signals): void {
    try {
      if (this.running && this.process.pid) process.kill(-this.process.pid, signal);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
  }
}

export function succeeded(command: string[], result: Result): Result {
  if (result.status === 0) return result;
  throw new Error(`${command.join(' ')} ended with status ${result.status}\n${result.stderr}${result.stdout}`);
}
