import { podTemplateOf } from '../../kube/pod-spec';
import { matchesSelector } from '../../kube/selectors';
import type { LabelSelector } from '../../kube/types';
import { type Entry, fieldOf, titleOf } from '../input/inventory';
import { inputAllows, isCustomResource } from '../input/references';
import { PER_POD_LABELS } from '../uncertainties';
import type { Rule, Violation } from './rule';
import { serviceSpecOf } from './services';

const CONTROLLERS = ['apps/Deployment', 'apps/DaemonSet', 'apps/StatefulSet'];

function selectorOf(service: Entry | undefined): LabelSelector | undefined {
  const { selector = {}, type } = service ? serviceSpecOf(service) : {};
  const pairs = Object.entries(selector).filter(([key]) => !PER_POD_LABELS.includes(key));
  return pairs.length > 0 && type !== 'ExternalName' ? { matchLabels: Object.fromEntries(pairs) } : undefined;
}

export const emptyService: Rule = {
  id: 'empty-service',
  severity: 'error',
  description: `A Service will select no pod. It is an error when the Service has pods now, or belongs to one of our add-ons,
    and a warning otherwise. Make the selector and the pods' labels agree. The rule needs a snapshot with pods, and skips a
    new Service if an operator in the input may start or label its pods.`,
  check: (analysis) => {
    const { inventory, assessments } = analysis;
    if (!inventory.lists('/Pod')) return [];
    const withOperators = new Set(
      inventory.input.all().flatMap((it) => (isCustomResource(it.object) ? it.namespace : [])),
    );

    return inventory.applied('/Service').flatMap((service): Violation[] => {
      const { namespace } = service;
      const selector = selectorOf(service);
      const { workloads, others } = analysis.select(namespace, selector);
      if (!selector || workloads.length + others.length > 0) return [];
      // A workload that stays may be scaled to nothing, or its pods Pending.
      const staying = CONTROLLERS.flatMap((kind) => inventory.appliedIn(kind, namespace)).filter(
        ({ isLive }) => isLive,
      );
      if (staying.some(({ object }) => matchesSelector(podTemplateOf(object)?.labels ?? {}, selector))) return [];

      const before = selectorOf(inventory.liveVersionOf(service));
      const relabelled =
        before &&
        assessments.find(
          (it) => it.namespace === namespace && it.oldPods.some(({ labels }) => matchesSelector(labels, before)),
        );
      const hasPodsNow = !!relabelled || analysis.select(namespace, before).others.length > 0;
      const subject = service.isLive ? relabelled?.workload.entry : service;
      const mayGetPods =
        withOperators.has(namespace) ||
        ['create', 'patch', 'update'].some((verb) => inputAllows(inventory, verb, 'pods', namespace));
      if (!subject || (!hasPodsNow && !subject.isOurs && mayGetPods)) return [];
      const labels = Object.entries(fieldOf<object>(service, 'spec', 'selector') ?? {}).map((it) => it.join('='));
      return [
        {
          subject,
          path: service.isLive ? ['spec', 'template', 'metadata', 'labels'] : ['spec', 'selector'],
          severity: hasPodsNow || subject.isOurs ? 'error' : 'warning',
          message: `${service.isLive ? `The live ${titleOf(service)}` : 'It'} will ${hasPodsNow ? 'lose all its endpoints' : 'have no endpoints'}: no pod in ${namespace} will have ${labels.join(', ')}.`,
          remedy: "Make the Service's selector and the pods' labels agree.",
        },
      ];
    });
  },
};
