import type * as k8s from '@pulumi/kubernetes';
import * as pulumi from '@pulumi/pulumi';
import { isIp } from '../schema/addresses';

/** Where clients outside the cluster reach an add-on: IP addresses for A and AAAA records, names for a CNAME. */
export interface Addresses {
  ips: string[];
  hostnames: string[];
}

/** The given addresses, and those of the Service's load balancer if its type has one. */
export function addressesOf(
  service: k8s.core.v1.Service,
  type: pulumi.Output<string | undefined>,
  given: pulumi.Output<string[] | undefined>[],
): pulumi.Output<Addresses> {
  const ingress = service.status.apply((status) => status?.loadBalancer?.ingress ?? []);
  return pulumi
    .all([pulumi.all(given), type.apply((it) => (it === 'LoadBalancer' ? ingress : pulumi.output([])))])
    .apply(([own, entries]) => {
      const all = [
        ...new Set([...own.flatMap((list) => list ?? []), ...entries.flatMap(({ ip, hostname }) => [ip, hostname])]),
      ].filter(Boolean);
      return { ips: all.filter(isIp), hostnames: all.filter((address) => !isIp(address)) };
    });
}
