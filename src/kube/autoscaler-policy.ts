// The parameters of a cluster-proportional autoscaler. As in its own code, a number that is left out is 0.
import * as z from 'zod/mini';

const amount = z._default(z.number(), 0);
const steps = z._default(z.array(z.tuple([z.number(), z.number()])), []);
const flag = z.optional(z.boolean());
const policySchema = z.object({
  linear: z.optional(
    z.object({
      coresPerReplica: amount,
      nodesPerReplica: amount,
      min: amount,
      max: amount,
      preventSinglePointFailure: flag,
      includeUnschedulableNodes: flag,
    }),
  ),
  ladder: z.optional(z.object({ coresToReplicas: steps, nodesToReplicas: steps, includeUnschedulableNodes: flag })),
});

function parseJson(text: string | undefined): unknown {
  try {
    return JSON.parse(text ?? '');
  } catch {
    return undefined;
  }
}

/** From the data of its ConfigMap or, without one, its flag `--default-params`. Empty if that cannot be read. */
export function readAutoscalerPolicy(
  data: Record<string, string> | undefined,
  defaultParams: string | undefined,
): z.output<typeof policySchema> {
  const given = data ? { linear: parseJson(data.linear), ladder: parseJson(data.ladder) } : parseJson(defaultParams);
  return policySchema.safeParse(given).data ?? {};
}
