import { isDeepStrictEqual } from 'node:util';
import { isRecord, type Path, valueAt } from '../kube/json';
import { parseQuantity } from '../kube/quantity';

/** Something that the live object has, and ours lacks or has otherwise. */
export interface Difference {
  /** Its place in our object. A last `-` is a new entry of a list. */
  path: Path;
  live: unknown;
  ours: unknown;
}

const field = (item: unknown, key: string): unknown => valueAt(item, [key]);
const byName = (item: unknown): unknown => field(item, 'name');

/** The lists that an apply merges, and what identifies an entry of each. Any other list is one value. */
const LIST_KEYS = new Map<unknown, (item: unknown) => unknown>([
  ['containers', byName],
  ['env', byName],
  ['imagePullSecrets', byName],
  ['sysctls', byName],
  ['ports', (item) => `${field(item, 'containerPort') ?? field(item, 'port')}/${field(item, 'protocol') ?? 'TCP'}`],
  ['topologySpreadConstraints', (item) => `${field(item, 'topologyKey')} ${field(item, 'whenUnsatisfiable')}`],
  ['add', (capability) => capability],
]);

/** What the API server fills in. */
const API_DEFAULTS = new Map<unknown, unknown>(
  Object.entries({
    allocateLoadBalancerNodePorts: true,
    externalTrafficPolicy: 'Cluster',
    failureThreshold: 3,
    internalTrafficPolicy: 'Cluster',
    ipFamilyPolicy: 'SingleStack',
    periodSeconds: 10,
    progressDeadlineSeconds: 600,
    restartPolicy: 'Always',
    revisionHistoryLimit: 10,
    schedulerName: 'default-scheduler',
    scheme: 'HTTP',
    sessionAffinity: 'None',
    successThreshold: 1,
    terminationMessagePath: '/dev/termination-log',
    terminationMessagePolicy: 'File',
    timeoutSeconds: 1,
  }),
);

const isEmpty = (value: unknown): boolean => typeof value === 'object' && Object.keys(value ?? {}).length === 0;

function isSame({ path, live, ours }: Difference): boolean {
  if (ours === undefined) return isEmpty(live) || API_DEFAULTS.get(path.at(-1)) === live;
  if (path.at(-3) === 'resources') return parseQuantity(live) === parseQuantity(ours);
  return isDeepStrictEqual(live, ours);
}

/** Walks every field of the live value. What only ours has is no difference: nothing is lost by it. */
export function findDifferences(live: unknown, ours: unknown, path: Path = []): Difference[] {
  if (live === undefined || isSame({ path, live, ours })) return [];
  // A selector with one label more or less selects other pods.
  if (isRecord(live) && isRecord(ours) && path.at(-1) !== 'selector') {
    return Object.keys(live)
      .sort()
      .flatMap((key) => findDifferences(live[key], field(ours, key), [...path, key]));
  }
  const keyOf = LIST_KEYS.get(path.at(-1));
  if (!keyOf || !Array.isArray(live) || !Array.isArray(ours)) return [{ path, live, ours }];
  return live.flatMap((item) => {
    const index = ours.findIndex((it) => keyOf(it) === keyOf(item));
    return index < 0
      ? [{ path: [...path, '-'], live: item, ours: undefined }]
      : findDifferences(item, ours[index], [...path, index]);
  });
}
