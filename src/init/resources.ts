import { unlessEmpty } from '../kube/json';
import { allContainers, isGuaranteed } from '../kube/pod-spec';
import type { Props } from './draft';
import type { LiveWorkload } from './live-dns';

/** `qos` is always said, so that the resources outlast a change of `placement.controlPlane`, whose default it follows. */
export function resourcesOf({ pod, container }: LiveWorkload): Props {
  const { requests, limits } = container.resources ?? {};
  return {
    // Kubernetes reserves the limit where there is no request.
    requests: unlessEmpty({ cpu: undefined, ...limits, ...requests }),
    limits: unlessEmpty(limits),
    qos: allContainers(pod).every(isGuaranteed) ? 'guaranteed' : 'burstable',
  };
}
