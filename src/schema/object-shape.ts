import * as z from 'zod';
import { type Path, valueAt } from '../kube/json';
import type { Problem } from '../kube/problems';
import { toProblems, wordIssue } from './explain';
import { annotations, labels, port } from './fields';

// Built on demand: only a patch can put an object out of shape.
function shapes(): { header: z.ZodType; template: z.ZodType } {
  const list = <T extends z.ZodRawShape>(shape: T) => z.array(z.looseObject(shape)).optional();
  const map = <T extends z.ZodRawShape>(shape: T) => z.looseObject(shape).optional();
  const words = z.array(z.string()).optional();
  const requirements = list({ key: z.string(), operator: z.string(), values: words });
  const metadata = { labels: labels.optional(), annotations: annotations.optional() };
  const container = z.looseObject({
    name: z.string(),
    args: words,
    env: list({ name: z.string(), value: z.string().optional() }),
    ports: list({ containerPort: port, hostPort: z.int().optional() }),
    volumeMounts: list({ name: z.string(), mountPath: z.string() }),
    resources: map({ requests: map({}), limits: map({}) }),
    securityContext: map({ capabilities: map({ add: words, drop: words }) }),
  });
  const spec = z.looseObject({
    containers: z.array(container).min(1),
    initContainers: z.array(container).optional(),
    nodeSelector: labels.optional(),
    priorityClassName: z.string().optional(),
    tolerations: list({}),
    topologySpreadConstraints: list({}),
    volumes: list({ name: z.string() }),
    securityContext: map({ sysctls: list({ name: z.string() }) }),
    affinity: map({
      nodeAffinity: map({
        requiredDuringSchedulingIgnoredDuringExecution: map({
          nodeSelectorTerms: list({ matchExpressions: requirements }),
        }),
      }),
      podAntiAffinity: map({
        requiredDuringSchedulingIgnoredDuringExecution: list({
          labelSelector: map({ matchExpressions: requirements }),
          matchLabelKeys: words,
        }),
      }),
    }),
  });
  return {
    header: z.looseObject({ metadata: z.looseObject({ name: z.string(), ...metadata }) }),
    template: z.looseObject({ metadata: z.looseObject(metadata), spec }),
  };
}

let built: ReturnType<typeof shapes> | undefined;

/** Checks the types of the fields that our own checks go on to read. */
export function findShapeProblems(object: unknown, templatePath: Path | undefined): Problem[] {
  built ??= shapes();
  const check = (schema: z.ZodType, path: Path): Problem[] =>
    toProblems(
      schema.safeParse(valueAt(object, path), { error: wordIssue, reportInput: true }).error?.issues ?? [],
      path,
    );
  return [...check(built.header, []), ...(templatePath ? check(built.template, templatePath) : [])];
}
