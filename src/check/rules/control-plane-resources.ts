import { allContainers, isGuaranteed } from '../../kube/pod-spec';
import { onlyOnControlPlane, prefersControlPlane } from '../../kube/predicates';
import { listed } from '../words';
import type { Rule } from './rule';

export const controlPlaneResources: Rule = {
  id: 'control-plane-resources',
  severity: 'warning',
  check: (analysis) => {
    const controlPlane = [...analysis.nodes.all.keys()].filter((node) => analysis.nodes.at(node).isControlPlane);
    return analysis.assessments.flatMap(({ workload, spec, replicas, competitor }) => {
      // Where control plane nodes take any pod, being allowed there is no choice of the workload's.
      const isSought = !!spec.nodeName || onlyOnControlPlane(spec) || prefersControlPlane(spec);
      const nodes = controlPlane.filter(
        (node) => !competitor.feasibility.refusals[node] && (isSought || analysis.nodes.at(node).taints.length > 0),
      );
      const unbounded = allContainers(spec).filter((container) => !isGuaranteed(container));
      const [first] = unbounded;
      if (!first || replicas === 0 || nodes.length === 0 || isGuaranteed(spec)) return [];
      const list = spec.containers.includes(first) ? 'containers' : 'initContainers';
      return {
        subject: workload.entry,
        path: [...workload.path, list, spec[list]?.indexOf(first) ?? 0, 'resources'],
        message: `Its pods can run on the control plane (${listed(analysis.namesOf(nodes))}) without guaranteed resources in ${listed(unbounded.map(({ name }) => name))}, so they can starve etcd and the API server, or be starved.`,
        remedy: 'Give every container CPU and memory limits, with equal requests.',
        setting: ['resources.qos', 'to guaranteed'],
      };
    });
  },
};
