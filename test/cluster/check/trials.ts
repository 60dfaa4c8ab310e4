import type { Cluster } from '../harness';
import { eventually } from '../harness';
import { NAMESPACES } from '../../check/random';

/** Objects to create, and how many pods they make and how many of those must get a node before the outcome is read. */
export interface Trial {
  object: any;
  pods: number;
  bound: number;
}

const SETTLE_TIMEOUT_MS = 45_000;
const NAMES = NAMESPACES.map(({ metadata }) => metadata.name);
const COLUMNS = '{.metadata.labels.owner} {.status.conditions[0].type} {.spec.nodeName}';

export async function create(cluster: Cluster, items: object[]): Promise<void> {
  // kubectl sends one request at a time.
  const shares = [0, 1, 2]
    .map((share) => items.filter((_, index) => index % 3 === share))
    .filter((it) => it.length > 0);
  const inputs = shares.map((share) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items: share }));
  await Promise.all(inputs.map((input) => cluster.kubectl(['create', '--validate=false', '-f', '-'], { input })));
}

async function podsOf(cluster: Cluster) {
  const { stdout } = await cluster.kubectl([
    'get',
    'pods',
    '-A',
    '-l',
    'owner',
    '-o',
    `jsonpath={range .items[*]}${COLUMNS}{"\\n"}{end}`,
  ]);
  const rows = stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split(' '));
  return rows.map(([owner, condition, node]) => ({ owner, node, wasTried: condition === 'PodScheduled' }));
}

async function removeAll(cluster: Cluster, kinds: string[]): Promise<void> {
  const remove = (prefix: string, plural: string, query: string) =>
    Promise.all(
      NAMES.map((name) => cluster.kubectl(['delete', '--raw', `${prefix}/namespaces/${name}/${plural}?${query}`])),
    );
  for (const kind of ['Deployment', 'ReplicaSet', 'StatefulSet', 'DaemonSet', 'Job'].filter((it) =>
    kinds.includes(it),
  )) {
    await remove(
      kind === 'Job' ? '/apis/batch/v1' : '/apis/apps/v1',
      `${kind.toLowerCase()}s`,
      'propagationPolicy=Background',
    );
  }
  await eventually(async () => {
    await remove('/api/v1', 'pods', 'labelSelector=owner&gracePeriodSeconds=0');
    return (await podsOf(cluster)).length === 0;
  });
}

/** Gives the trials to the scheduler together. Returns, for each, the node of each of its pods, or '' for a Pending one. */
export async function runTrials(cluster: Cluster, trials: Trial[], { quietMs = 0 } = {}): Promise<string[][]> {
  if (trials.length === 0) return [];
  await create(
    cluster,
    trials.map(({ object }) => object),
  );
  const read = async () => {
    const pods = await podsOf(cluster);
    return trials.map(({ object }) => pods.filter(({ owner }) => owner === object.metadata.name));
  };
  const isSettled = (own: Awaited<ReturnType<typeof podsOf>>, { pods, bound }: Trial) =>
    own.length >= pods && own.every(({ wasTried }) => wasTried) && own.filter(({ node }) => node).length >= bound;

  let outcome = await read();
  const deadline = Date.now() + SETTLE_TIMEOUT_MS;
  // Past the deadline the outcome stands as it is, and the caller's assertions show what is wrong with it.
  await eventually(
    async () => {
      if (outcome.every((own, index) => isSettled(own, trials[index]!)) || Date.now() > deadline) return true;
      outcome = await read();
      return false;
    },
    { intervalMs: 200 },
  );
  if (quietMs > 0) {
    await new Promise((resolve) => setTimeout(resolve, quietMs));
    outcome = await read();
  }
  await removeAll(
    cluster,
    trials.map(({ object }) => object.kind),
  );
  return outcome.map((own) => own.map(({ node, wasTried }) => node || (wasTried ? '' : 'never tried')));
}
