import * as z from 'zod';
import { type Path, valueAt } from '../../kube/json';
import { InputError } from '../../kube/problems';
import type { KubeObject, PodSpec } from '../../kube/types';
import { parse } from '../../schema/validate';

// Only what placement reads is checked. Templates often leave a key with no value, so null passes for absent.

const listOf = (item: z.ZodType) => z.array(item).nullish();
const anyMap = z.looseObject({});
const requirements = listOf(z.object({ key: z.string(), operator: z.string(), values: listOf(z.unknown()) }));
const term = z.object({ matchExpressions: requirements, matchFields: requirements });
const affinityWith = (required: z.ZodType) =>
  z
    .object({
      requiredDuringSchedulingIgnoredDuringExecution: required,
      preferredDuringSchedulingIgnoredDuringExecution: listOf(anyMap),
    })
    .nullish();

export const schedulingShape = z.object({
  nodeSelector: anyMap.nullish(),
  tolerations: listOf(anyMap),
  topologySpreadConstraints: listOf(anyMap),
  priorityClassName: z.string().nullish(),
  affinity: z
    .object({
      nodeAffinity: affinityWith(z.object({ nodeSelectorTerms: listOf(term) }).nullish()),
      podAffinity: affinityWith(listOf(anyMap)),
      podAntiAffinity: affinityWith(listOf(anyMap)),
    })
    .nullish(),
});

const resources = z.object({ requests: anyMap.nullish(), limits: anyMap.nullish() }).nullish();
const containers = listOf(z.object({ resources }));
export const resourcesShape = z.object({ resources, containers, initContainers: containers });

/** The object's own pod spec at a path, once it is known to have the shape that is about to be relied on. */
export function podAt(object: KubeObject, path: Path, shape: z.ZodType): PodSpec {
  const pod = valueAt(object, path);
  try {
    parse(shape, pod);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.problems.map((problem) => ({ ...problem, path: [...path, ...problem.path] })));
  }
  return pod as PodSpec;
}
