import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { testAnswers } from './coredns/answers';
import { testAutoscaler } from './coredns/autoscaler';
import { testChanges } from './coredns/changes';
import { testHighPort } from './coredns/high-port';
import { testNewerAnswers } from './coredns/newer-answers';
import { CURRENT_VERSION } from './coredns/support';
import { useUpstreams } from './coredns/upstreams';
import { describeWithPrograms, PROGRAMS_FOLDER, useCluster } from './harness';

const AUTOSCALER = 'cluster-proportional-autoscaler';

const cluster = useCluster({ nodes: ['cp1', 'worker1'], images: ['coredns', 'coredns-1.8.4'] });
const upstreams = useUpstreams(cluster);

// One block, because only the tests of one block run at the same time. Those that wait longest come first.
describe('a running CoreDNS', () => {
  if (existsSync(join(PROGRAMS_FOLDER, AUTOSCALER))) testAutoscaler(cluster);
  else describeWithPrograms([AUTOSCALER], 'the DNS autoscaler', () => testAutoscaler(cluster));
  testChanges(cluster);
  testHighPort(cluster);
  for (const version of new Set([CURRENT_VERSION, '1.8.4'])) testAnswers(cluster, upstreams, version);
});

describeWithPrograms(['coredns'], 'answers that need a current CoreDNS', () => testNewerAnswers(cluster, upstreams));
