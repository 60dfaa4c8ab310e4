import { applyOperation, type Operation } from 'fast-json-patch';
import { plainCopy, valueAt } from '../kube/json';
import type { KubeObject } from '../kube/types';

const CAUSES: Record<string, string> = {
  OPERATION_VALUE_REQUIRED: 'needs a value',
  OPERATION_FROM_REQUIRED: 'needs from',
  OPERATION_FROM_UNRESOLVABLE: 'has a "from" path that does not exist',
  TEST_OPERATION_FAILED: 'found another value',
  OPERATION_VALUE_OUT_OF_BOUNDS: 'is past the end of the list. Use - to append',
  OPERATION_PATH_ILLEGAL_ARRAY_INDEX: 'needs a number or - as the index into a list',
};

/** Names the first part of a pointer that leads nowhere. */
function missingPart(object: KubeObject, pointer: string): string {
  const parts = pointer.split('/').slice(1);
  const keys = parts.map((part) => part.replaceAll('~1', '/').replaceAll('~0', '~'));
  const depth = keys.findIndex((_, index) => valueAt(object, keys.slice(0, index + 1)) === undefined);
  if (depth < 0) return 'cannot be applied to this object';
  return `finds nothing at /${parts.slice(0, depth + 1).join('/')}. Correct the path, or add that field as a whole`;
}

/** Changes the object by one JSON Patch operation, or returns why it cannot. */
export function tryOperation(object: KubeObject, operation: { op: string; path: string }): string | undefined {
  try {
    applyOperation(object, plainCopy(operation) as Operation, true);
    return undefined;
  } catch (error) {
    const cause = CAUSES[(error as Error).name] ?? missingPart(object, operation.path);
    return `${operation.op} ${operation.path} ${cause}.`;
  }
}
