import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { refuse } from '../kube/problems';
import { LIMITS } from '../manifests/limits';
import type { Source } from '../manifests/text';
import type { Io } from './io';
import { readManifestFiles } from './manifest-files';
import type { SnapshotFlags } from './snapshot-flags';
import { readStream } from './sources';

/** Runs kubectl, whatever its exit status. */
export async function tryKubectl(
  args: readonly string[],
  { context }: SnapshotFlags,
  io: Io,
  input = '',
): Promise<{ status: number; output: Source; complaint: string }> {
  const kubectl = spawn('kubectl', [...args, ...(context === undefined ? [] : [`--context=${context}`])], {
    env: io.env,
  });
  // It may end without reading, and then its status says why.
  kubectl.stdin.on('error', () => undefined).end(input);
  const ended = once(kubectl, 'close').catch((error: NodeJS.ErrnoException) =>
    refuse(
      'no-kubectl',
      `--live could not start kubectl (${error.code}). Put it on the PATH, or give a snapshot with --cluster.`,
    ),
  );
  try {
    const [[status], output, complaint] = await Promise.all([
      ended,
      readStream(kubectl.stdout, `kubectl ${args.join(' ')}`, LIMITS.jsonBytes),
      text(kubectl.stderr),
    ]);
    return { status, output, complaint };
  } finally {
    kubectl.kill();
  }
}

function refuseFailure({ output, complaint }: { output: Source; complaint: string }): never {
  refuse('kubectl-failed', `${output.name} failed: ${complaint.trim().split('\n').at(-1)}`);
}

/** Runs kubectl, and refuses any failure but a lack of permission. The output may then hold a part. */
export async function runKubectl(
  args: readonly string[],
  flags: SnapshotFlags,
  io: Io,
  input?: string,
): Promise<{ output: Source; isForbidden: boolean }> {
  const result = await tryKubectl(args, flags, io, input);
  // kubectl prints the reason of the server's Status in brackets.
  if (result.status !== 0 && !result.complaint.includes('(Forbidden)')) refuseFailure(result);
  return { output: result.output, isForbidden: result.status !== 0 };
}

export function checkSnapshotFlags({ cluster, live, context }: SnapshotFlags): void {
  if (cluster && live) refuse('usage', 'Give --cluster or --live, not both.');
  if (context !== undefined && !live)
    refuse('usage', '--context chooses the cluster for --live. Add --live, or remove it.');
}

/** The cluster as given by `--cluster`, or as fetched for `--live` with one `kubectl get` for each query. */
export async function readSnapshot(
  flags: SnapshotFlags,
  queries: readonly (readonly string[])[],
  io: Io,
): Promise<Source[]> {
  checkSnapshotFlags(flags);
  if (flags.cluster) return readManifestFiles(flags.cluster, io);
  if (!flags.live) {
    const commands = queries.map((query) => `kubectl get ${query.join(' ')} -o json`);
    refuse('usage', `No cluster was given. Add --live, or --cluster FILE with the output of: ${commands.join('; ')}`);
  }
  const sources: Source[] = [];
  for (const query of queries) {
    const result = await tryKubectl(['get', ...query, '-o', 'json'], flags, io);
    if (result.status !== 0) refuseFailure(result);
    sources.push(result.output);
  }
  return sources;
}
