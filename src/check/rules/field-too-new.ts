import { detectKubernetesVersion } from '../../distributions/detect';
import { FEATURE_VERSIONS, supports } from '../../distributions/features';
import { valueAt } from '../../kube/json';
import type { PodSpec } from '../../kube/types';
import type { Entry } from '../input/inventory';
import type { Violation, Rule } from './rule';

type Use = [feature: keyof typeof FEATURE_VERSIONS, field: string, isUsed: unknown];

function usesInPod({ topologySpreadConstraints: spreads = [], containers }: PodSpec): Use[] {
  return [
    ['spreadNodeTaintsPolicy', 'nodeTaintsPolicy', spreads.some((it) => it.nodeTaintsPolicy)],
    ['spreadMatchLabelKeys', 'matchLabelKeys', spreads.some((it) => it.matchLabelKeys)],
    ['sleepAction', 'preStop.sleep', containers.some((it) => valueAt(it, ['lifecycle', 'preStop', 'sleep']))],
  ];
}

function usesInSpec({ object }: Entry): Use[] {
  const traffic = valueAt(object, ['spec', 'trafficDistribution']);
  return [
    [
      'unhealthyPodEvictionPolicy',
      'unhealthyPodEvictionPolicy',
      valueAt(object, ['spec', 'unhealthyPodEvictionPolicy']),
    ],
    [traffic === 'PreferClose' ? 'trafficDistribution' : 'preferSameNode', 'this trafficDistribution', traffic],
  ];
}

export const fieldTooNew: Rule = {
  id: 'field-too-new',
  // The API server may be newer than every kubelet.
  severity: 'warning',
  description: `An object uses a field that is newer than the newest kubelet. [Compatibility](compatibility.md#kubernetes) lists
    the fields. Remove the field; for our add-ons, set \`cluster.kubernetesVersion\`.`,
  check: ({ assessments, inventory: { input, live } }) => {
    const version = detectKubernetesVersion(live.all('/Node').map(({ object }) => object));
    if (!version) return [];
    const violationsOn = (subject: Entry, uses: Use[]): Violation[] => {
      const needs = uses.flatMap(([feature, field, isUsed]) =>
        isUsed && !supports(version, feature) ? [`${field} needs ${FEATURE_VERSIONS[feature]}`] : [],
      );
      if (needs.length === 0) return [];
      const message = `The newest kubelet is ${version}, and ${needs.join(', ')}. An older API server refuses or drops such a field.`;
      const remedy = 'Remove those fields, unless the API server is newer.';
      return [{ subject, path: ['spec'], message, remedy, setting: ['cluster.kubernetesVersion', `to "${version}"`] }];
    };
    return [
      ...assessments.flatMap(({ workload }) => violationsOn(workload.entry, usesInPod(workload.written))),
      ...[...input.all('/Service'), ...input.all('policy/PodDisruptionBudget')].flatMap((it) =>
        violationsOn(it, usesInSpec(it)),
      ),
    ];
  },
};
