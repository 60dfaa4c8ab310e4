import { valueAt } from '../../kube/json';
import { hostPortsOf } from '../../kube/pod-spec';
import { isOnePerNode, onlyOnControlPlane } from '../../kube/predicates';
import { replicaCeiling } from '../controller';
import type { Check } from './subject';

export const checkReplicas: Check = ({ object, pod, podLabels, scalesUpTo, serves }, context) => {
  const { diagnostics } = context;
  const ceiling = replicaCeiling(context, pod, podLabels);
  const replicas = valueAt(object, ['spec', 'replicas']);
  const room = `each pod needs a control plane node of its own, and cluster.controlPlaneNodes is ${ceiling}`;
  if (ceiling && typeof replicas === 'number' && replicas > ceiling) {
    const fix = 'kind' in context.props ? 'Lower it, or use kind: DaemonSet.' : 'Lower it.';
    diagnostics.error('too-many-replicas', ['replicas'], `${replicas} replicas cannot all run: ${room}. ${fix}`);
  }

  if (serves && replicas === 0)
    diagnostics.warn('no-replicas', ['replicas'], 'is 0, so nothing will answer. Raise it.');
  else if (serves && ceiling && typeof replicas === 'number' && replicas < ceiling && hostPortsOf(pod).length > 0) {
    diagnostics.warn(
      'moving-host-ports',
      ['replicas'],
      `only ${replicas} of the ${ceiling} control plane nodes will serve on host ports, and which ones can change. ` +
        'Use kind: DaemonSet, so that all do.',
    );
  }

  if (!scalesUpTo) return;
  const { replicas: most, path } = scalesUpTo;
  if (ceiling !== undefined) {
    if (most > ceiling)
      diagnostics.warn(
        'too-many-replicas',
        path,
        `lets autoscaling ask for more replicas than can run: ${room}. Lower it to that.`,
      );
  } else if (isOnePerNode(pod, podLabels)) {
    diagnostics.warn(
      'too-many-replicas',
      path,
      'each pod needs a node of its own. Keep this within the number of nodes that the placement allows.',
    );
  } else if (most === Infinity && (onlyOnControlPlane(pod) || context.props.placement.nodeSelector)) {
    diagnostics.warn(
      'too-many-replicas',
      path,
      'is not set. Replicas grow with the whole cluster, but the placement allows only a few nodes, so pods will stay Pending. Set a maximum.',
    );
  }
};

export const checkRollout: Check = ({ object, pod, podLabels, serves, singleWriter }, context) => {
  const { diagnostics } = context;
  const isDeployment = object.kind === 'Deployment';
  const rolling = valueAt(object, ['spec', isDeployment ? 'strategy' : 'updateStrategy', 'rollingUpdate']);
  const keepsAllPods = /^0%?$/.test(String(valueAt(rolling, ['maxUnavailable'])));

  if (keepsAllPods && isOnePerNode(pod, podLabels)) {
    diagnostics.warn(
      'stalled-rollout',
      [],
      'each pod needs a node of its own, so a rollout stalls once no node is free for a new one. ' +
        "Also patch the strategy's rollingUpdate to maxSurge: 0 and maxUnavailable: 1.",
    );
  }
  const pods = isDeployment ? valueAt(object, ['spec', 'replicas']) : replicaCeiling(context, pod, podLabels);
  if (serves && !singleWriter && pods === 1 && !keepsAllPods) {
    diagnostics.warn(
      'rollout-gap',
      ['replicas'],
      'the only pod must stop before the new one can start, so every rollout causes downtime. ' +
        'Run two, on two nodes, to avoid it.',
    );
  }
};
