import { checkObjects } from '../check/check';
import { inputsOfConfig } from '../check/config';
import { formatFindings } from '../check/formats/text';
import { wordsOf } from '../check/ignore';
import type { RenderedFiles } from '../config/render-merged';
import { findingOf } from '../status';
import { deletionHazards, prunedLeftovers } from '../status/leftovers';
import { readCheckSnapshot } from './check-cluster';
import type { Io } from './io';
import { readOtherContents, readOwnObjects } from './own-objects';
import type { SnapshotFlags } from './snapshot-flags';

type Flags = SnapshotFlags & { ignore?: string[]; strict?: boolean };

/** Checks a config against a cluster, and prints what it finds to standard error. */
export async function isSafeToApply(config: RenderedFiles, flags: Flags, io: Io): Promise<boolean> {
  const inputs = inputsOfConfig(config);
  io.progress?.('Reading the cluster...');
  const snapshot = await readCheckSnapshot(flags, inputs, io).finally(() => io.progress?.(''));
  const report = checkObjects(inputs, snapshot, { strict: flags.strict, ignore: flags.ignore?.flatMap(wordsOf) });

  // In a pipe a warning would come too late, so what a prune must not delete is an error.
  const live = snapshot.manifests.map(({ object }) => object);
  const pruned = prunedLeftovers(config.objects, flags.live ? (await readOwnObjects(flags, io)).objects : live);
  const hazards = deletionHazards(pruned, config.objects, live, await readOtherContents(pruned, flags, io));
  const spelling = { apply: '', kubectlFlags: flags.context === undefined ? [] : [`--context=${flags.context}`] };
  const refusals = hazards.map((it) => findingOf({ ...it, severity: 'error' }, spelling));

  io.stderr(formatFindings({ findings: [...refusals, ...report.findings], notes: report.notes }, false));
  if (report.passed && refusals.length === 0) return true;
  io.stderr('Nothing was generated, so there is nothing to apply.\n');
  return false;
}
