import { Cluster } from './cluster';
import { EXTERNAL_KUBECONFIG } from './external-cluster';
import { LOCK_WAIT_SECONDS, type Layout } from './local-cluster';

const INSTALL_AND_START_SECONDS = 20 * 60;

export interface ClusterOptions extends Layout {
  /** The suite also runs on the cluster in KUBE_ADDONS_TEST_KUBECONFIG, whatever its nodes and version. */
  portable?: boolean;
}

let active: Cluster | undefined;

/** Gives the enclosing `describe`, or the file, a new cluster. Call it before declaring tests and hooks. */
export function useCluster(options: ClusterOptions): Cluster {
  const cluster = new Cluster(options);
  if (EXTERNAL_KUBECONFIG && !options.portable) {
    // Left unstarted, so that it refuses every command even from a test marked `only`.
    skipEnclosingBlock();
    return cluster;
  }

  beforeAll(
    async () => {
      if (active) throw new Error('useCluster cannot be nested: the inner cluster would wait for the outer one');
      active = cluster;
      await cluster.start(`process ${process.pid}, ${expect.getState().testPath}`);
    },
    (LOCK_WAIT_SECONDS + INSTALL_AND_START_SECONDS) * 1000,
  );
  afterAll(async () => {
    if (active !== cluster) return;
    active = undefined;
    await cluster.stop();
  });
  return cluster;
}

// Jest has no global for skipping a block from inside it; this is what `describe.skip` sets.
function skipEnclosingBlock(): void {
  const key = Object.getOwnPropertySymbols(globalThis).find(({ description }) => description === 'JEST_STATE_SYMBOL');
  if (!key) throw new Error('Cannot skip a suite that is not portable with this version of Jest');
  (globalThis as any)[key].currentDescribeBlock.mode = 'skip';
}
