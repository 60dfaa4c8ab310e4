// What `status` reads of a cluster.
import { targetOf } from '../kube/commands';
import { titleOf } from '../kube/titles';
import type { KubeObject } from '../kube/types';
import type { StatusInput } from '../status';
import type { PodLogs } from '../status/faults/fault';
import { isCrashing } from '../status/faults/pods';
import { findLeftovers } from '../status/leftovers';
import { isReady, runningWorkloads, serverStatusOf, textAt } from '../status/running';
import { readCheckSnapshot } from './check-cluster';
import type { Io } from './io';
import { OWN_KINDS, readOtherContents, readOwnObjects } from './own-objects';
import { checkSnapshotFlags, tryKubectl } from './snapshot';
import type { SnapshotFlags } from './snapshot-flags';

const PODS_FOR_EACH_WORKLOAD = 2;
const START = '--limit-bytes=65536';
// A client that is refused tries again within a minute.
const RECENT = ['--since=75s', '--tail=2000'];

type Read = Omit<StatusInput, 'commands' | 'now'>;

async function readLogs(
  objects: readonly KubeObject[],
  flags: SnapshotFlags,
  io: Io,
): Promise<Pick<Read, 'logs' | 'notes'>> {
  const logs = new Map<KubeObject, PodLogs>();
  const notes: string[] = [];
  const hasStarted = (pod: KubeObject): boolean =>
    isCrashing(pod) || !!textAt(serverStatusOf(pod), 'state', 'running', 'startedAt');
  for (const { object, pods } of runningWorkloads(objects)) {
    io.progress?.(`Reading the logs of ${object.metadata.name}...`);
    const chosen = pods.filter(hasStarted).sort((a, b) => Number(isReady(a)) - Number(isReady(b)));
    for (const pod of chosen.slice(0, PODS_FOR_EACH_WORKLOAD)) {
      const read = async (...more: string[]): Promise<string | undefined> => {
        const { status, output } = await tryKubectl(
          ['logs', ...targetOf(pod), '--request-timeout=10s', ...more],
          flags,
          io,
        );
        return status === 0 ? output.text : undefined;
      };
      const [start, recent = '', previous = ''] = await Promise.all([
        read(START),
        read(...RECENT),
        isCrashing(pod) ? read(START, '--previous') : '',
      ]);
      if (start === undefined && !previous)
        notes.push(`The log of ${titleOf(pod)} could not be read, and so was not checked.`);
      logs.set(pod, { start: `${start ?? ''}\n${previous}`, recent });
    }
  }
  return { logs, notes };
}

async function readLive(flags: SnapshotFlags, config: Read['wanted'], io: Io): Promise<Read> {
  io.progress?.("Looking for the add-ons' objects...");
  const own = await readOwnObjects(flags, io);
  io.progress?.('Reading the nodes and pods...');
  const manifests = own.objects.map((object) => ({ object }));
  const snapshot = await readCheckSnapshot(flags, [...manifests, ...(config ?? []).map((object) => ({ object }))], io);
  // Both reads hold our workloads, and only the first has their field managers.
  snapshot.manifests = [
    ...new Map([...snapshot.manifests, ...manifests].map((it) => [titleOf(it.object), it])).values(),
  ];

  const objects = snapshot.manifests.map(({ object }) => object);
  const wanted = config?.filter(({ kind }) => !own.deniedKinds.includes(kind));
  const { logs, notes } = await readLogs(objects, flags, io);
  const denied =
    own.deniedKinds.length > 0
      ? [`You have no permission to list these kinds, so they were not compared: ${own.deniedKinds.join(', ')}.`]
      : [];
  const otherContents = await readOtherContents(config ? findLeftovers(config, objects) : [], flags, io);
  return { snapshot, wanted, logs, otherContents, notes: [...denied, ...notes] };
}

async function readSaved(flags: SnapshotFlags, config: Read['wanted'], io: Io): Promise<Read> {
  const snapshot = await readCheckSnapshot(flags, [], io);
  const kinds = new Set(snapshot.manifests.map(({ object }) => object.kind));
  const absent = Object.values(OWN_KINDS).filter((kind) => !kinds.has(kind) && config?.some((it) => it.kind === kind));
  const notes = [
    'A snapshot has no logs, so none was checked. --live reads them.',
    ...(absent.length > 0
      ? [`The snapshot has none of these kinds, so they were not compared: ${absent.join(', ')}.`]
      : []),
  ];
  return {
    snapshot,
    wanted: config?.filter(({ kind }) => kinds.has(kind)),
    logs: new Map(),
    otherContents: new Map(),
    notes,
  };
}

export function readForStatus(flags: SnapshotFlags, config: Read['wanted'], io: Io): Promise<Read> {
  checkSnapshotFlags(flags);
  return (flags.live ? readLive : readSaved)(flags, config, io).finally(() => io.progress?.(''));
}
