import { renderConfig } from '../../../src/config';
import { initConfig } from '../../../src/init';
import { dnsObjectsOf, FIXTURES, NAMESPACE } from '../../init/fixtures';
import { type Cluster, DNS_IP, imageName } from '../harness';
import { API_NAME, soon } from './support';

export function testHighPort(cluster: Cluster) {
  test.concurrent('a CoreDNS on port 8053 is taken over, and answers behind port 53 of its Service', async () => {
    const live = FIXTURES.highPort();
    live.container.image = imageName('coredns');
    live.workload.spec.replicas = 1;
    await cluster.apply(dnsObjectsOf(live));

    const { objects } = renderConfig(initConfig([...live.nodes, ...dnsObjectsOf(live)]).config);
    await cluster.apply(objects, { serverSide: true, flags: ['--force-conflicts'] });
    await cluster.rolloutStatus('deployment/coredns', NAMESPACE);
    await soon(async () => (await cluster.get('pods', '-n', NAMESPACE, '-l', 'k8s-app=kube-dns')).items.length === 1);
    for (const tcp of [false, true]) {
      await soon(async () => expect((await cluster.dig(DNS_IP, API_NAME, { tcp })).answers).toEqual(['10.96.0.1']));
    }
  });
}
