import { valueAt } from '../../kube/json';
import type { KubeObject, Labels } from '../../kube/types';
import { isReady, itemsAt, podsSelectedBy, textAt } from '../running';
import { APPLY, type Fault, type Observed, secondsSince } from './fault';

const ADDRESS_SECONDS = 300;

function noEndpoints(object: KubeObject, { objects }: Observed): Fault | undefined {
  const matchLabels = valueAt(object, ['spec', 'selector']) as Labels | undefined;
  const selected = podsSelectedBy(object, matchLabels && { matchLabels }, objects);
  const ready = selected.filter(isReady);
  const fault = (cause: string, fix: Pick<Fault, 'remedy' | 'commands'>): Fault => {
    return { rule: 'no-endpoints', severity: 'error', object, message: `It has no endpoints${cause}.`, ...fix };
  };
  const restore = {
    remedy: 'If the Service or its workload was changed or deleted, apply again.',
    commands: [APPLY],
  } satisfies Partial<Fault>;
  if (selected.length === 0) return fault(', because its selector matches no pod', restore);
  if (ready.length === 0) return fault(', because none of its pods is ready', { remedy: 'Fix its workload first.' });

  const names = ready
    .flatMap((pod) => itemsAt(pod, 'spec', 'containers').flatMap((it) => itemsAt(it, 'ports')))
    .map(({ name }) => name);
  const target = itemsAt(object, 'spec', 'ports')
    .map((port) => textAt(port, 'targetPort'))
    .find((name) => name !== undefined && !names.includes(name));
  return target === undefined
    ? undefined
    : fault(` for the target port ${target}, as no ready pod has a port of that name`, restore);
}

function noAddress(object: KubeObject, observed: Observed): Fault | undefined {
  const isWaiting =
    textAt(object, 'spec', 'type') === 'LoadBalancer' &&
    itemsAt(object, 'status', 'loadBalancer', 'ingress').length === 0;
  if (!isWaiting || !(secondsSince(object.metadata.creationTimestamp, observed) > ADDRESS_SECONDS)) return undefined;
  return {
    rule: 'no-load-balancer',
    severity: 'warning',
    object,
    message: 'Its external address is still <pending>, so only its node ports are reachable from outside.',
    remedy: 'Install something that implements load balancers, such as MetalLB, or choose another expose.type.',
  };
}

export const serviceFaults = (service: KubeObject, observed: Observed): Fault[] =>
  [noEndpoints(service, observed), noAddress(service, observed)].filter((it) => it !== undefined);
