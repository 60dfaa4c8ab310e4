import type { ObjectOf } from '../../kube/shapes';
import { canonicalIp, isIp } from '../../schema/addresses';
import type { Analysis } from '../analysis';
import type { Entry } from '../input/inventory';

export const serviceSpecOf = ({ object }: Entry): NonNullable<ObjectOf<'/Service'>['spec']> =>
  (object as ObjectOf<'/Service'>).spec ?? {};

/** A Service's cluster IPs, the primary first, each in one spelling. A headless one has `None`. */
export function clusterIpsOf(service: Entry): string[] {
  const { clusterIP, clusterIPs: [listedFirst, ...rest] = [] } = serviceSpecOf(service);
  const primary = clusterIP || listedFirst;
  return (primary ? [primary, ...rest] : []).map((it) => (isIp(it) ? canonicalIp(it) : it));
}

const DNS_NAMES = ['kube-dns', 'coredns', 'dns-default'];

export function isClusterDns(service: Entry, { distribution }: Analysis): boolean {
  const { name, labels } = service.object.metadata;
  const { ports } = serviceSpecOf(service);
  const isNamedSo =
    [...DNS_NAMES, distribution.dns.serviceName].includes(name) &&
    /^(?:kube-system|openshift-dns)$/.test(service.namespace);
  return (
    (isNamedSo || DNS_NAMES.includes(labels?.['k8s-app'] ?? '')) &&
    (!ports || ports.some(({ port }) => port === 53)) &&
    clusterIpsOf(service)[0] !== 'None'
  );
}
