import { Cluster } from './cluster';
import { EXTERNAL_KUBECONFIG } from './external-cluster';
import { LOCK_WAIT_SECONDS, type Layout } from './local-cluster';

const INSTALL_AND_START_SECONDS = 20 * 60;

export interface ClusterOptions extends Layout {
  /** The suite also runs on the cluster in KUBE_ADDONS_TEST_KUBECONFIG, whatever its nodes and version. */
  portable?: boolean;
}

let active: Cluster | undefined;

/** Gives the enclosing `describe`, or the file, a cluster that is new or as good as new. Call it before any hook. */
export function useCluster(options: ClusterOptions): Cluster {
  if (EXTERNAL_KUBECONFIG && !options.portable) {
    throw new Error('This suite is not portable, so it may not run on the cluster in KUBE_ADDONS_TEST_KUBECONFIG');
  }
  const cluster = new Cluster(options);

  beforeAll(
    async () => {
      if (active) throw new Error('useCluster cannot be nested: the inner cluster would wait for the outer one');
      active = cluster;
      await cluster.start(`process ${process.pid}, in ${process.cwd()}`);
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
