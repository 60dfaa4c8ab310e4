import type { IConstruct } from 'constructs';
import { formatProblem, mapProblems, type Problem } from '../kube/problems';

/** Runs a step, and puts a construct's path in front of its problems, where a file's name would be. */
export function within<T>(path: string, step: () => T): T {
  return mapProblems(step, (problem) => ({ file: path || undefined, ...problem }));
}

/** The path that a construct is about to have. */
export const pathOf = (scope: IConstruct, id: string): string => [scope.node.path, id].filter(Boolean).join('/');

/** cdk8s has no channel for warnings, and `cdk8s synth` passes standard error on. */
export function printWarning(problem: Problem): void {
  console.warn(`warning: ${formatProblem(problem)}`);
}
