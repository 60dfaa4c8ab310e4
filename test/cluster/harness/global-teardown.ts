import { endCluster, takeIdleCluster } from './shared-cluster';

export default async function endLastCluster(): Promise<void> {
  const cluster = takeIdleCluster();
  if (cluster) await endCluster(cluster);
}
