/** One thing that is wrong with the input. */
export interface Problem {
  /** Names the kind of problem, such as `unknown-key`. Unlike the message, it never changes. All of ours have one. */
  id?: string;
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

/** A value, or the problems that stand in its way. Code that acts on a failure takes this, and catches nothing. */
export type Result<T> = { value: T; problems?: undefined } | { value?: undefined; problems: readonly Problem[] };

export function refuse(id: string, message: string, place: Partial<Problem> = {}): never {
  throw new InputError([{ path: [], ...place, id, message }]);
}

export function throwIfAny(problems: readonly Problem[]): void {
  if (problems.length > 0) throw new InputError(problems);
}

export function orThrow<T>(result: Result<T>): T {
  if (result.problems) throw new InputError(result.problems);
  return result.value;
}

/** Runs a step that gives up at its first problem, and turns that back into data. */
export function attempt<T>(step: () => T): Result<T> {
  try {
    return { value: step() };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { problems: error.problems };
  }
}

/** Runs a step whose problems lack something that only the caller knows, such as their file. */
export function mapProblems<T>(step: () => T, complete: (problem: Problem) => Problem): T {
  const result = attempt(step);
  return orThrow(result.problems ? { problems: result.problems.map(complete) } : result);
}

/** Runs every step, even after one has failed, so that all their problems are reported together. */
export function mapTogether<T, R>(items: readonly T[], step: (item: T, index: number) => R): R[] {
  const results = items.map((item, index) => attempt(() => step(item, index)));
  throwIfAny(results.flatMap(({ problems }) => problems ?? []));
  return results.map(orThrow);
}

/** Gathers what is certain to fail (errors) and what is likely to (warnings). */
export class Diagnostics {
  readonly errors: Problem[] = [];
  readonly warnings: Problem[] = [];

  error(id: string, path: Problem['path'], message: string): void {
    this.errors.push({ id, path, message });
  }

  warn(id: string, path: Problem['path'], message: string): void {
    this.warnings.push({ id, path, message });
  }
}
