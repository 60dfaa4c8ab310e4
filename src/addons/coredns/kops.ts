import { formatProblem } from '../../kube/problems';
import { CRITICAL_ADDONS_KEY } from '../../kube/well-known';
import type { Scheduling } from '../../kube/types';
import { applyPlacement } from '../../placement/apply';
import { checkPlacedPod } from '../../placement/checks';
import { validate } from '../../schema/validate';
import { coreDnsSchema } from './schema';

/** The part of a kOps cluster spec that places its own CoreDNS and autoscaler, which cannot be switched off. */
export function renderKopsFragment(input: unknown): { fragment: object; warnings: string[] } {
  const { result, warnings } = validate(coreDnsSchema, input, ({ placement, cluster }, diagnostics) => {
    const { nodeSelector = {}, spread, priorityClassName, ...rest } = placement;
    const ignored = [
      ...Object.keys(input as object).filter((key) => key !== 'placement' && key !== 'cluster'),
      ...Object.entries({ spread, priorityClassName }).flatMap(([key, value]) => (value ? [`placement.${key}`] : [])),
    ];
    if (ignored.length > 0)
      diagnostics.warn(
        'no-effect',
        [],
        `the kOps fragment carries only tolerations and affinity, not ${ignored.join(', ')}.`,
      );

    // kOps has no node selector for DNS, and custom tolerations replace its default one.
    const matchExpressions = Object.entries(nodeSelector).map(([key, value]) => ({
      key,
      operator: 'In',
      values: [value],
    }));
    const base: Scheduling = {
      tolerations: [{ key: CRITICAL_ADDONS_KEY, operator: 'Exists' }],
      ...(matchExpressions.length > 0 && {
        affinity: {
          nodeAffinity: {
            requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions }] },
          },
        },
      }),
    };
    const kubeDNS = applyPlacement(base, rest, cluster);
    checkPlacedPod(kubeDNS, placement, cluster, diagnostics);
    return { spec: { kubeDNS } };
  });
  return { fragment: result, warnings: warnings.map(formatProblem) };
}
