import { DISTRIBUTIONS } from '../../distributions/table';
import { type Entry, titleOf } from '../input/inventory';
import { ANY_ADDRESS } from '../scheduler/pod-index';
import { portSetting } from './refusals';
import type { Rule, Violation } from './rule';
import { serviceSpecOf } from './services';

const isServiceLb = (name: string): boolean => name.startsWith('svclb-');
const poolOf = ({ object }: Entry): string | undefined =>
  object.metadata.labels?.['svccontroller.k3s.cattle.io/lbpool'];

export const loadBalancerPort: Rule = {
  id: 'load-balancer-port',
  severity: 'error',
  description: `On k3s, a LoadBalancer Service needs a port that another such Service, or a pod, has on the nodes. ServiceLB
    takes each of a Service's ports on every node, so one of the two stays Pending. It is a warning when the snapshot does not
    show whether ServiceLB is on. Use another port, or another load balancer.`,
  check: ({ inventory, distribution, assessments, occupancy, nodes }) => {
    if (distribution !== DISTRIBUTIONS.k3s) return [];
    const isBalanced = (it: Entry): boolean =>
      serviceSpecOf(it).type === 'LoadBalancer' && !serviceSpecOf(it).loadBalancerClass;
    const isOn = [...inventory.live.all('/Pod'), ...inventory.live.all('apps/DaemonSet')].some(({ object }) =>
      isServiceLb(object.metadata.name),
    );
    if (!isOn && inventory.lists('/Pod') && inventory.live.all('/Service').some(isBalanced)) return [];

    // The live ones come first, because they have their ports already.
    const services = inventory
      .applied('/Service')
      .filter(isBalanced)
      .sort((a, b) => +!inventory.liveVersionOf(a) - +!inventory.liveVersionOf(b));
    const holders = new Map<string, Entry>();
    return services.flatMap((service) =>
      (serviceSpecOf(service).ports ?? []).flatMap(({ port, protocol = 'TCP', name }): Violation[] => {
        const key = `${poolOf(service)} ${port}/${protocol}`;
        const earlier = holders.get(key);
        if (!earlier) holders.set(key, service);
        if (service.isLive) return [];
        const running = occupancy.pods
          .holdersOf({ port, protocol, hostIP: ANY_ADDRESS })
          .filter((it) => !isServiceLb(it.name));
        const workload = assessments.find(
          (it) => it.replicas > 0 && it.ports.some((one) => one.port === port && one.protocol === protocol),
        );
        const other = earlier ?? workload?.workload.entry;
        if (!other && new Set(running.map(({ node }) => node)).size < nodes.count) return [];
        return [
          {
            subject: service,
            path: ['spec', 'ports'],
            severity: isOn ? 'error' : 'warning',
            cause: `${titleOf(service)} ${other && titleOf(other)}`,
            message: `k3s's ServiceLB takes port ${port}/${protocol} of every node for it, and ${other ? titleOf(other) : `the pod ${running[0]?.name}`} needs that port too. One of them will stay Pending.`,
            remedy: 'Use another port, or another load balancer.',
            setting: portSetting(
              typeof name === 'string' ? name : undefined,
              'to another port, or use another load balancer',
            ),
          },
        ];
      }),
    );
  },
};
