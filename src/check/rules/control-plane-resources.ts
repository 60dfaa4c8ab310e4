import { ROLE_LABELS } from '../../distributions/table';
import { allContainers, isGuaranteed } from '../../kube/pod-spec';
import type { PodSpec } from '../../kube/types';
import { listed } from '../words';
import type { Rule } from './rule';

function seeksControlPlane({ nodeName, nodeSelector = {}, affinity }: PodSpec): boolean {
  const terms = [
    ...(affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? []),
    ...(affinity?.nodeAffinity?.preferredDuringSchedulingIgnoredDuringExecution ?? []).map((it) => it.preference),
  ];
  const wanted = terms
    .flatMap((it) => it.matchExpressions ?? [])
    .filter(({ operator }) => ['In', 'Exists'].includes(operator));
  return (
    !!nodeName ||
    [...Object.keys(nodeSelector), ...wanted.map(({ key }) => key)].some((key) => ROLE_LABELS.includes(key))
  );
}

export const controlPlaneResources: Rule = {
  id: 'control-plane-resources',
  severity: 'warning',
  check: (survey) => {
    const controlPlane = [...survey.nodes.all.keys()].filter((node) => survey.nodes.at(node).isControlPlane);
    return survey.assessments.flatMap(({ workload, spec, replicas, contender }) => {
      // Where control plane nodes take any pod, being allowed there is no choice of the workload's.
      const isSought = seeksControlPlane(spec);
      const nodes = controlPlane.filter(
        (node) => !contender.prospects.refusals[node] && (isSought || survey.nodes.at(node).taints.length > 0),
      );
      const unbounded = allContainers(spec).filter((container) => !isGuaranteed(container));
      const [first] = unbounded;
      if (!first || replicas === 0 || nodes.length === 0 || isGuaranteed(spec)) return [];
      const list = spec.containers.includes(first) ? 'containers' : 'initContainers';
      return {
        subject: workload.entry,
        path: [...workload.path, list, spec[list]?.indexOf(first) ?? 0, 'resources'],
        message: `Its pods can run on the control plane (${listed(survey.namesOf(nodes))}) without guaranteed resources in ${listed(unbounded.map(({ name }) => name))}, so they can starve etcd and the API server, or be starved.`,
        remedy: 'Give every container CPU and memory limits, with equal requests.',
        setting: ['resources.qos', 'to guaranteed'],
      };
    });
  },
};
