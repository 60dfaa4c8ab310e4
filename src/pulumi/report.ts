import * as pulumi from '@pulumi/pulumi';
import { attempt, formatProblem, type Problem } from '../kube/problems';

/** Writes problems to Pulumi's log, each one once, however many renders find it. */
export class Reporter {
  private readonly reported = new Set<string>();
  private failure?: Error;

  constructor(private readonly resource?: pulumi.Resource) {}

  warn(problems: readonly Problem[]): void {
    for (const line of this.unreported(problems)) void pulumi.log.warn(line, this.resource);
  }

  /** Throws the kind of error that Pulumi prints without a stack trace, and only once. */
  failOn(problems: readonly Problem[]): void {
    if (problems.length === 0) return;
    const message = this.unreported(problems).join('\n');
    if (message) {
      // Pulumi would put 'error serializing property ...' before it, naming whichever property it happened to be at.
      const unchanging = { get: () => message, set: () => undefined };
      this.failure = Object.defineProperty(
        new pulumi.ResourceError(message, this.resource, true),
        'message',
        unchanging,
      );
    }
    throw this.failure;
  }

  /** Runs a step that may throw an `InputError`. */
  run<T>(step: () => T): T {
    const { value, problems = [] } = attempt(step);
    this.failOn(problems);
    return value as T;
  }

  private unreported(problems: readonly Problem[]): string[] {
    return problems.map(formatProblem).filter((line) => !this.reported.has(line) && this.reported.add(line));
  }
}
