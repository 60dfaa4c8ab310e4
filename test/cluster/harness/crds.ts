import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Cluster } from './cluster';

/** The start of a file's name in the folder KUBE_ADDONS_TEST_CRDS. */
export type CrdSet = 'gateway-api' | 'traefik' | 'servicemonitor';

const FOLDER = process.env.KUBE_ADDONS_TEST_CRDS;

/** `describe`, reported as skipped when no folder of third-party CRDs is given. */
export const describeWithCrds = FOLDER ? describe : describe.skip;

export async function installCrds(cluster: Cluster, sets: CrdSet[]): Promise<void> {
  if (!FOLDER) throw new Error('installCrds needs KUBE_ADDONS_TEST_CRDS. Put the suite in describeWithCrds.');
  for (const set of sets) {
    const file = readdirSync(FOLDER).find((name) => name.startsWith(set) && name.endsWith('.yaml'));
    if (!file) throw new Error(`No ${set}*.yaml in ${FOLDER}`);
    const { stdout } = await cluster.apply(readFileSync(join(FOLDER, file), 'utf8'), { serverSide: true });
    const crds = stdout.match(/^customresourcedefinition\S+/gm) ?? [];
    await cluster.kubectl(['wait', '--for=condition=Established', '--timeout=120s', ...crds]);
  }
}
