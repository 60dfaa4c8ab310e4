import { fieldOf, titleOf } from '../input/inventory';
import type { Violation, Rule } from './rule';
import { clusterIpsOf } from './services';

export const immutableClusterIp: Rule = {
  id: 'immutable-cluster-ip',
  severity: 'error',
  description: `The cluster IP differs from the live Service's, or belongs to another Service. Keep the live address, or leave it out.`,
  check: ({ inventory }) => {
    const holders = new Map(
      inventory.live.all('/Service').flatMap((it) => clusterIpsOf(it).map((ip) => [ip, it] as const)),
    );
    return inventory.input.all('/Service').flatMap((service): Violation[] => {
      if (fieldOf(service, 'spec', 'type') === 'ExternalName') return [];
      const place = { subject: service, path: ['spec', 'clusterIP'] };
      const live = inventory.liveVersionOf(service);
      const [wanted, present] = [clusterIpsOf(service), live ? clusterIpsOf(live) : []];
      // A second family may be added or dropped, but no address may change.
      const changed = wanted.findIndex((ip, index) => ip !== (present[index] ?? ip));
      if (changed >= 0) {
        const message = `The apply will be refused: a cluster IP cannot change, and the live one is ${present[changed]}, not ${wanted[changed]}.`;
        const remedy = 'Keep the live address, leave clusterIP out, or delete the live Service first.';
        return [{ ...place, message, remedy, setting: ['clusterIP', `to ${present[changed]}`] }];
      }
      return wanted.flatMap((ip) => {
        const holder = ip === 'None' ? undefined : holders.get(ip);
        if (!holder || holder === live) return [];
        return {
          ...place,
          message: `The apply will be refused: the cluster IP ${ip} belongs to the live ${titleOf(holder)}.`,
          remedy: "Take that Service's name to update it in place, delete it first, or use another address.",
          setting: [
            'service.name',
            `to ${holder.object.metadata.name} to update that Service in place, or use another address`,
          ],
        };
      });
    });
  },
};
