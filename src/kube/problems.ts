/** One thing that is wrong with the input. */
export interface Problem {
  /** The keys and indexes that lead to the value; empty when the problem is with the input as a whole. */
  path: readonly (string | number)[];
  /** The cause and the fix. */
  message: string;
  file?: string;
  line?: number;
}

export function formatPath(path: Problem['path']): string {
  return path
    .map((key, index) => {
      if (typeof key === 'number' || !/^[A-Za-z_][\w-]*$/.test(key)) return `[${JSON.stringify(key)}]`;
      return index === 0 ? key : `.${key}`;
    })
    .join('');
}

export function formatProblem({ file, line, path, message }: Problem): string {
  const place = [file, line].filter((part) => part !== undefined).join(':');
  return [place, formatPath(path), message].filter(Boolean).join(': ');
}

/** Bad input. Its message lists every problem found, one a line. */
export class InputError extends Error {
  override readonly name: string = 'InputError';

  constructor(readonly problems: readonly Problem[]) {
    super(problems.map(formatProblem).join('\n'));
  }
}

export function refuse(message: string, place: Partial<Problem> = {}): never {
  throw new InputError([{ path: [], ...place, message }]);
}

/** Runs every step, even after one has failed, so that all their problems are reported together. */
export function mapTogether<T, R>(items: readonly T[], step: (item: T, index: number) => R): R[] {
  const problems: Problem[] = [];
  const results = items.flatMap((item, index) => {
    try {
      return [step(item, index)];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      for (const problem of error.problems) problems.push(problem);
      return [];
    }
  });
  if (problems.length > 0) throw new InputError(problems);
  return results;
}

/** Gathers what is certain to fail (errors) and what is likely to (warnings). */
export class Diagnostics {
  readonly errors: Problem[] = [];
  readonly warnings: Problem[] = [];

  error(path: Problem['path'], message: string): void {
    this.errors.push({ path, message });
  }

  warn(path: Problem['path'], message: string): void {
    this.warnings.push({ path, message });
  }
}
