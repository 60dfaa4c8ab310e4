import type { Needs } from '../workload/load';

// What the programs cost, from `npm run bench -- capacity`. docs/capacity.md has the method and every figure.

/** Microseconds of CPU for one more operation on a busy pod. */
const CPU = {
  /** The mean of a cached, a cluster and a forwarded lookup. */
  lookup: 60,
  /** With the garbage collection that open connections add. */
  request: 200,
  /** With RSA 2048, the commonest key. ECDSA costs less. */
  connection: 3000,
  rsa4096Connection: 9500,
};

/** A quiet pod wakes up for each operation. A busy one finds the next waiting, so the total has a ceiling. */
const WAKING = {
  coreDns: { microseconds: 120, mostMillicores: 190 },
  /** It wakes for the request, and again for the backend's answer. */
  traefik: { microseconds: 250, mostMillicores: 120 },
};

const TRAEFIK_MIB = {
  /** With room for 250 Ingresses. */
  atRest: 60,
  /** With a request under way, as on a WebSocket, and the room that the garbage collector takes. */
  connection: 0.25,
};

/** The share of a limit that the stated load should take. The rest is for bursts, dearer traffic and slower CPUs. */
const SHARE_OF_LIMIT = 0.6;

const limitFor = (use: number, step: number): number => step * Math.ceil(use / SHARE_OF_LIMIT / step);

function cpuLimit(waking: typeof WAKING.coreDns, ...operations: [perSecond: number, microseconds: number][]): string {
  const rate = operations.reduce((sum, [perSecond]) => sum + perSecond, 0);
  const working = operations.reduce((sum, [perSecond, microseconds]) => sum + (perSecond * microseconds) / 1000, 0);
  return `${limitFor(working + Math.min((rate * waking.microseconds) / 1000, waking.mostMillicores), 10)}m`;
}

/** For each of `pods` that share the load. CoreDNS's memory follows the cluster's size, and not its load. */
export function coreDnsNeeds({ queriesPerSecond }: { queriesPerSecond: number }, pods: number): Needs {
  return { pods, cpu: cpuLimit(WAKING.coreDns, [queriesPerSecond / pods, CPU.lookup]) };
}

export function traefikNeeds(
  load: { requestsPerSecond?: number; newConnectionsPerSecond?: number; openConnections?: number },
  pods: number,
  hasRsa4096Keys: boolean,
): Needs {
  const { requestsPerSecond = 0, newConnectionsPerSecond = 0, openConnections = 0 } = load;
  const cpu = cpuLimit(
    WAKING.traefik,
    [requestsPerSecond / pods, CPU.request],
    [newConnectionsPerSecond / pods, hasRsa4096Keys ? CPU.rsa4096Connection : CPU.connection],
  );
  const mib = TRAEFIK_MIB.atRest + (openConnections * TRAEFIK_MIB.connection) / pods;
  return { pods, cpu, memory: `${limitFor(mib, 16)}Mi` };
}
