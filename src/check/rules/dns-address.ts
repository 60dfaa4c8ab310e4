import { type Entry, titleOf } from '../input/inventory';
import type { Rule } from './rule';
import { clusterIpsOf, isClusterDns } from './services';

export const dnsAddress: Rule = {
  id: 'dns-address',
  severity: 'warning',
  description: `A cluster DNS Service is at an address other than the live one, which kubelets go on giving to pods. It is an
    error when it replaces the live Service. Use the live name and address; \`kube-addons init\` prints them.`,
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
      message: `It puts DNS at ${addressOf(service) ?? 'a new address'}, but pods send their queries to ${address}, the address of the live ${titleOf(live)}. Kubelets will keep giving pods that address.`,
      remedy: `Use that Service's name and clusterIP: ${address}, or change clusterDNS on every kubelet.`,
      setting: ['clusterIP', `to ${address}, under that Service's name and namespace; kube-addons init prints them`],
    }));
  },
};
