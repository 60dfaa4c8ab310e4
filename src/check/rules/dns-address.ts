import { type Entry, fieldOf, titleOf } from '../input/inventory';
import type { Analysis } from '../analysis';
import type { Rule } from './rule';
import { clusterIpsOf } from './services';

const DNS_NAMES = ['kube-dns', 'coredns', 'dns-default'];

function isClusterDns(service: Entry, { distribution }: Analysis): boolean {
  const { name, labels } = service.object.metadata;
  const ports = fieldOf<{ port?: number }[]>(service, 'spec', 'ports');
  const isNamedSo =
    [...DNS_NAMES, distribution.dns.serviceName].includes(name) &&
    /^(?:kube-system|openshift-dns)$/.test(service.namespace);
  return (
    (isNamedSo || DNS_NAMES.includes(labels?.['k8s-app'] ?? '')) &&
    (!ports || ports.some(({ port }) => port === 53)) &&
    clusterIpsOf(service)[0] !== 'None'
  );
}

export const dnsAddress: Rule = {
  id: 'dns-address',
  severity: 'warning',
  check: (analysis) => {
    const { inventory, distribution } = analysis;
    const candidates = inventory.live
      .all('/Service')
      .filter((it) => isClusterDns(it, analysis) && clusterIpsOf(it).length > 0);
    const live =
      candidates.find(({ object }) => object.metadata.name === distribution.dns.serviceName) ?? candidates[0];
    const [address] = live ? clusterIpsOf(live) : [];
    if (!live) return [];

    const services = inventory.input.all('/Service').filter((it) => isClusterDns(it, analysis));
    const addressOf = (service: Entry): string | undefined => {
      const existing = inventory.liveVersionOf(service);
      return clusterIpsOf(service)[0] ?? (existing && clusterIpsOf(existing)[0]);
    };
    if (services.some((service) => addressOf(service) === address)) return [];
    return services.map((service) => ({
      subject: service,
      severity: inventory.liveVersionOf(service) === live ? 'error' : 'warning',
      path: ['spec', 'clusterIP'],
      message: `It puts DNS at ${addressOf(service) ?? 'a new address'}, but pods ask ${address}, the address of the live ${titleOf(live)}, and kubelets will go on giving them that one.`,
      remedy: `Use that Service's name and clusterIP: ${address}, or change clusterDNS on every kubelet.`,
      setting: ['clusterIP', `to ${address}, under that Service's name and namespace; kube-addons init prints them`],
    }));
  },
};
