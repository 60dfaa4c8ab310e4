import type { Addon } from './servers';
import type { Traffic } from './traffic';

export interface Operation {
  name: string;
  /** At a multiple of a rate that is about what one default pod carries. */
  traffic(times: number): Traffic;
}

const lookup = (kind: 'cached' | 'cluster' | 'forwarded'): Operation => ({
  name: `${kind} lookup`,
  traffic: (times) => ({ kinds: [kind], perSecond: 1000 * times }),
});

export const OPERATIONS: Record<Addon, Operation[]> = {
  coredns: [lookup('cached'), lookup('cluster'), lookup('forwarded')],
  traefik: [
    { name: 'request', traffic: (times) => ({ requestsPerSecond: 800 * times }) },
    { name: 'ECDSA connection', traffic: (times) => ({ keyType: 'ecdsa', newConnectionsPerSecond: 100 * times }) },
    { name: 'RSA 2048 connection', traffic: (times) => ({ newConnectionsPerSecond: 50 * times }) },
  ],
};
