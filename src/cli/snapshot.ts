import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { refuse } from '../kube/problems';
import { LIMITS } from '../kube/yaml/limits';
import type { Source } from '../kube/yaml/read';
import type { Io } from './io';
import { readSources, readStream } from './sources';

export const SNAPSHOT_OPTIONS = {
  cluster: { type: 'string', multiple: true },
  live: { type: 'boolean' },
  context: { type: 'string' },
} as const;

export interface SnapshotFlags {
  cluster?: string[];
  live?: boolean;
  context?: string;
}

async function kubectlGet(query: readonly string[], context: string | undefined, io: Io): Promise<Source> {
  const args = ['get', ...query, '-o', 'json'];
  const name = `kubectl ${args.join(' ')}`;
  const kubectl = spawn('kubectl', [...args, ...(context === undefined ? [] : [`--context=${context}`])], {
    env: io.env,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const ended = once(kubectl, 'close').catch((error: NodeJS.ErrnoException) =>
    refuse(`--live could not start kubectl (${error.code}). Put it on the PATH, or give a snapshot with --cluster.`),
  );
  try {
    const [[status], source, complaint] = await Promise.all([
      ended,
      readStream(kubectl.stdout, name, LIMITS.jsonBytes),
      text(kubectl.stderr),
    ]);
    if (status !== 0) refuse(`${name} failed: ${complaint.trim().split('\n').at(-1)}`);
    return source;
  } finally {
    kubectl.kill();
  }
}

/** The cluster as given by `--cluster`, or as fetched for `--live` with one `kubectl get` for each query. */
export async function readSnapshot(
  { cluster, live, context }: SnapshotFlags,
  queries: readonly (readonly string[])[],
  io: Io,
): Promise<Source[]> {
  if (cluster && live) refuse('Give --cluster or --live, not both.');
  if (context !== undefined && !live) refuse('--context chooses the cluster for --live. Add --live, or remove it.');
  if (cluster) return readSources(cluster, io);
  if (!live) {
    const commands = queries.map((query) => `kubectl get ${query.join(' ')} -o json`);
    refuse(`No cluster was given. Add --live, or --cluster FILE with the output of: ${commands.join('; ')}`);
  }
  const sources: Source[] = [];
  for (const query of queries) sources.push(await kubectlGet(query, context, io));
  return sources;
}
