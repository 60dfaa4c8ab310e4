import * as z from 'zod';
import { deferred } from '../schema/deferred';
import { dnsLabel, labelKey, labels, labelValue } from '../schema/fields';

// The Kubernetes shapes that placement takes, with the API server's own rules, so that mistakes show before an apply.

export const toleration = deferred(() =>
  z
    .strictObject({
      key: z
        .string({
          error: ({ input }) =>
            input === undefined
              ? 'is required. Without a key, pods tolerate every taint and stay on cordoned or unreachable nodes.'
              : undefined,
        })
        .check(...(labelKey.def.checks as z.core.$ZodCheck<string>[]))
        .describe("The taint's key."),
      operator: z.enum(['Exists', 'Equal']).optional().describe('`Exists` matches any value. Omitted: `Equal`.'),
      value: labelValue.optional().describe("The taint's value, for `Equal`. Omitted: an empty value."),
      effect: z
        .enum(['NoSchedule', 'PreferNoSchedule', 'NoExecute'])
        .optional()
        .describe("The taint's effect. Omitted: every effect."),
      tolerationSeconds: z
        .int()
        .optional()
        .describe('How long pods stay after a `NoExecute` taint. Omitted: for ever.'),
    })
    .refine(
      (it) => !(it.operator === 'Exists' && it.value),
      'has a value, which Exists does not take. Remove one of them.',
    )
    .refine(
      (it) => it.tolerationSeconds === undefined || it.effect === 'NoExecute',
      'has tolerationSeconds, which needs effect: NoExecute.',
    )
    .meta({ id: 'Toleration' }),
);

function hasFittingValues({ operator, values = [] }: { operator: string; values?: string[] }): boolean {
  if (operator === 'Gt' || operator === 'Lt') return values.length === 1 && /^\d+$/.test(values[0] ?? '');
  return operator.endsWith('In') === values.length > 0;
}

const requirement = <const T extends readonly [string, ...string[]]>(operators: T, value: z.ZodString) =>
  z
    .strictObject({ key: labelKey, operator: z.enum(operators), values: z.array(value).optional() })
    .refine(
      (it) => hasFittingValues(it as { operator: string }),
      'has the wrong values. In and NotIn take at least one, Exists and DoesNotExist none, Gt and Lt one whole number.',
    );

const SET_OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist'] as const;

export const labelSelector = deferred(() =>
  z
    .strictObject({
      matchLabels: labels.optional(),
      matchExpressions: z.array(requirement(SET_OPERATORS, labelValue)).optional(),
    })
    .meta({ id: 'LabelSelector', description: 'A Kubernetes label selector.' }),
);

const nodeSelectorTerm = deferred(() =>
  z
    .strictObject({
      matchExpressions: z.array(requirement([...SET_OPERATORS, 'Gt', 'Lt'], labelValue)).optional(),
      matchFields: z.array(requirement(['In', 'NotIn'], z.string())).optional(),
    })
    .refine(
      (term) => term.matchExpressions?.length || term.matchFields?.length,
      'is an empty term, which matches no node. Add matchExpressions, or remove it.',
    )
    .meta({ id: 'NodeSelectorTerm', description: 'A Kubernetes node selector term.' }),
);

const podAffinityTerm = deferred(() =>
  z
    .strictObject({
      topologyKey: labelKey,
      labelSelector: labelSelector.optional(),
      namespaces: z.array(dnsLabel).optional(),
      namespaceSelector: labelSelector.optional(),
      matchLabelKeys: z.array(labelKey).optional(),
      mismatchLabelKeys: z.array(labelKey).optional(),
    })
    .meta({ id: 'PodAffinityTerm', description: 'A Kubernetes pod affinity term.' }),
);

const weight = z.int().min(1).max(100);

const podAffinity = deferred(() =>
  z
    .strictObject({
      requiredDuringSchedulingIgnoredDuringExecution: z.array(podAffinityTerm).optional(),
      preferredDuringSchedulingIgnoredDuringExecution: z.array(z.strictObject({ weight, podAffinityTerm })).optional(),
    })
    .meta({ id: 'PodAffinity', description: 'Kubernetes pod affinity or anti-affinity.' }),
);

export const affinity = deferred(() =>
  z
    .strictObject({
      nodeAffinity: z
        .strictObject({
          requiredDuringSchedulingIgnoredDuringExecution: z
            .strictObject({ nodeSelectorTerms: z.array(nodeSelectorTerm).min(1) })
            .optional(),
          preferredDuringSchedulingIgnoredDuringExecution: z
            .array(z.strictObject({ weight, preference: nodeSelectorTerm }))
            .optional(),
        })
        .optional(),
      podAffinity: podAffinity.optional(),
      podAntiAffinity: podAffinity.optional(),
    })
    .meta({ id: 'Affinity', description: "A Kubernetes pod's affinity." }),
);
