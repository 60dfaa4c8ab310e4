import { testAnswers } from '../coredns/cluster/answers';
import { testChanges } from '../coredns/cluster/changes';
import { useCluster } from './harness';

const cluster = useCluster({ nodes: ['cp1', 'w1'] });

describe('answers of CoreDNS 1.8.4', () => testAnswers(cluster));
describe('changes to a running CoreDNS', () => testChanges(cluster));
