import { applyOperation, type Operation } from 'fast-json-patch';
import * as z from 'zod';
import { type Path, plainCopy, valueAt } from '../kube/json';
import { podTemplatePath } from '../kube/pod-spec';
import { formatPath, type Problem } from '../kube/problems';
import type { KubeObject } from '../kube/types';
import { annotations, labels } from '../schema/fields';
import { readObject } from '../schema/kube-object';
import { tryParse } from '../schema/validate';
import type { Context } from './context';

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

const templateMetadata = z.looseObject({ labels: labels.optional(), annotations: annotations.optional() });
const objectMetadata = templateMetadata.extend({ name: z.string() });

/** Other people's objects are read leniently, but ours are held to the rules of the props. */
function findInvalidMetadata(object: KubeObject): Problem[] {
  const check = (schema: z.ZodType, at: Path): Problem[] =>
    (tryParse(schema, valueAt(object, at)).problems ?? []).map((it) => ({ ...it, path: [...at, ...it.path] }));
  const template = podTemplatePath(object);
  return [
    ...check(objectMetadata, ['metadata']),
    ...(template ? check(templateMetadata, [...template, 'metadata']) : []),
    ...(template ? check(labels.optional(), [...template, 'spec', 'nodeSelector']) : []),
  ];
}

/** The object after the user's operations for its role, or as it was if they fail. */
export function applyPatch({ props, diagnostics }: Context, role: string, object: KubeObject): KubeObject {
  const operations = props.patch?.[role];
  if (!operations) return object;

  const patched = plainCopy(object);
  const errorsBefore = diagnostics.errors.length;
  operations.forEach((operation, index) => {
    try {
      applyOperation(patched, plainCopy(operation) as Operation, true);
    } catch (error) {
      const cause = CAUSES[(error as Error).name] ?? missingPart(patched, operation.path);
      diagnostics.error('patch-failed', ['patch', role, index], `${operation.op} ${operation.path} ${cause}.`);
    }
  });

  if (patched.kind !== object.kind || patched.apiVersion !== object.apiVersion) {
    diagnostics.error(
      'patch-invalid-result',
      ['patch', role],
      `changes the kind or apiVersion of the ${object.kind}, which a patch may not do.`,
    );
    return object;
  }
  const { value, problems, unknownChoices } = readObject(patched);
  const found = problems.length > 0 ? problems : [...unknownChoices, ...findInvalidMetadata(value)];
  for (const { path, message } of found) {
    diagnostics.error('patch-invalid-result', ['patch', role], `makes ${formatPath(path)} invalid: ${message}`);
  }
  return diagnostics.errors.length > errorsBefore ? object : value;
}
