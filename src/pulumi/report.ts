import * as pulumi from '@pulumi/pulumi';
import { formatProblem, InputError, type Problem } from '../kube/problems';

/** Runs a step, and turns bad input into the kind of error that Pulumi prints without a stack trace. */
export function reporting<T>(resource: pulumi.Resource | undefined, step: () => T): T {
  try {
    return step();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // Pulumi would put 'error serializing property ...' before it, naming whichever property it happened to be at.
    const unchanging = { get: () => error.message, set: () => undefined };
    throw Object.defineProperty(new pulumi.ResourceError(error.message, resource, true), 'message', unchanging);
  }
}

export function logWarnings(warnings: readonly Problem[], resource?: pulumi.Resource): void {
  for (const warning of warnings) void pulumi.log.warn(formatProblem(warning), resource);
}
