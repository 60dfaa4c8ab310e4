import { targetOf } from '../../kube/commands';
import { valueAt } from '../../kube/json';
import type { KubeObject } from '../../kube/types';
import { conditionOf, countAt, isReady, type RunningWorkload, textAt } from '../running';
import { type Fault, type Observed, secondsSince } from './fault';

/** A healthy pod is ready long before this, its image pull included. */
const STARTING_SECONDS = 120;

export function isRollingOut({ object, desired }: RunningWorkload): boolean {
  const count = (field: string): number => countAt(object, 'status', field) ?? 0;
  if (object.kind === 'DaemonSet')
    return count('updatedNumberScheduled') < Math.min(desired, count('currentNumberScheduled'));
  return count('updatedReplicas') < count('replicas');
}

/** Whether the pods are as many and as new as they should be. Pods with a known fault need no time to show it. */
export function rolloutFaults(workload: RunningWorkload, observed: Observed, hasKnownFault: boolean): Fault[] {
  const { object, pods, desired, ready } = workload;
  const isOverdue = (pod: KubeObject): boolean =>
    !isReady(pod) && secondsSince(pod.metadata.creationTimestamp, observed) > STARTING_SECONDS;
  const refusal = textAt(conditionOf(object, 'ReplicaFailure'), 'message');
  if (refusal) {
    const remedy = 'Change what the message names, such as a quota or the Pod Security level of the namespace.';
    return [
      { rule: 'pods-refused', severity: 'error', object, message: `Its pods cannot be created: ${refusal}`, remedy },
    ];
  }

  const counts = `${ready} of ${desired} pods are ready`;
  if (isRollingOut(workload) && valueAt(object, ['spec', 'paused'])) {
    const [message, remedy] = [`The rollout is paused, and ${counts}.`, 'Resume it.'];
    const commands = [['rollout', 'resume', ...targetOf(object)]];
    return [{ rule: 'stalled-rollout', severity: 'warning', object, message, remedy, commands }];
  }
  const gaveUp = textAt(conditionOf(object, 'Progressing'), 'reason') === 'ProgressDeadlineExceeded';
  if (isRollingOut(workload) && (hasKnownFault || gaveUp || pods.some(isOverdue))) {
    return [
      {
        rule: 'stalled-rollout',
        severity: 'error',
        object,
        message: `The new pods do not become ready, so the rollout has stopped. With the old pods, ${counts}.`,
        remedy: 'Apply the last config that worked. Until then, this brings back the old pods, but no other object:',
        commands: [['rollout', 'undo', ...targetOf(object)]],
      },
    ];
  }

  if (hasKnownFault || (ready > 0 && !pods.some(isOverdue))) return [];
  const unready = pods.find((pod) => !isReady(pod));
  return [
    {
      rule: 'pods-not-ready',
      severity: ready > 0 ? 'warning' : 'error',
      object,
      message: desired > 0 ? `${counts}.` : 'It is set to run no pod.',
      remedy: desired > 0 ? 'Unless they have only just started, read the events:' : 'Check replicas and placement.',
      commands: [['describe', ...targetOf(unready ?? object)]],
    },
  ];
}
