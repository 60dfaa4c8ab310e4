import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CONTROL_PLANE_KEY as NEW, LEGACY_ROLE_KEY as OLD } from '../../src/kube/well-known';
import { runCli } from '../support/cli';
import { type Cluster, eventually, useCluster } from './harness';

const ORIGINAL = readFileSync(join(__dirname, '../migrate/fixtures/kubeadm-1.23.yaml'), 'utf8');
const POD_COUNT = 11;

/** What kubeadm puts on a control plane node. */
const KUBEADM = {
  '1.23': { labels: [OLD, NEW], taints: [OLD] },
  '1.24': { labels: [NEW], taints: [OLD, NEW] },
  '1.34': { labels: [NEW], taints: [NEW] },
};

const INTENDED = {
  selector: ['cp'],
  affinity: ['cp'],
  toleration: ['cp', 'worker'],
  'does-not-exist': ['worker'],
  'not-in': ['worker'],
  preference: ['cp'],
};
const BROKEN = {
  selector: [],
  affinity: [],
  toleration: ['worker'],
  'does-not-exist': ['cp', 'worker'],
  'not-in': ['worker'],
  preference: ['worker'],
};

async function migrated(...flags: string[]) {
  const { status, stdout, stderr } = await runCli(['migrate', '-', '--write', ...flags], { stdin: ORIGINAL });
  expect({ status, stderr }).toEqual({ status: 0, stderr: expect.not.stringContaining('warning') });
  return stdout;
}

async function makeNodes(cluster: Cluster, release: keyof typeof KUBEADM) {
  const { labels, taints } = KUBEADM[release];
  await cluster.kubectl(['delete', 'deployments', '--all', '-A']);
  await cluster.kubectl(['delete', 'nodes', '--all']);
  await cluster.createNode(
    { name: 'worker' },
    {
      name: 'cp',
      labels: Object.fromEntries(labels.map((key) => [key, ''])),
      taints: taints.map((key) => ({ key, effect: 'NoSchedule' })),
    },
  );
  await eventually(async () => !JSON.stringify(await cluster.get('nodes')).includes('node.kubernetes.io/not-ready'));
}

let runs = 0;

/** The nodes that each workload's pods got, once the scheduler has judged them all. */
async function schedule(cluster: Cluster, manifests: string) {
  const namespace = `run-${++runs}`;
  await cluster.kubectl(['create', 'namespace', namespace]);
  await cluster.apply(manifests, { namespace });
  const pods = await eventually(async () => {
    const all = await cluster.pods('app', namespace);
    const judged = all.filter((pod) => pod.status.conditions?.some(({ type }) => type === 'PodScheduled'));
    expect(judged).toHaveLength(POD_COUNT);
    return judged;
  });
  const nodesOf = (app: string) =>
    pods.flatMap((pod) => (pod.metadata.labels.app === app && pod.spec.nodeName) || []).sort();
  return Object.fromEntries(Object.keys(INTENDED).map((app) => [app, nodesOf(app)]));
}

describe('on Kubernetes 1.23', () => {
  const cluster = useCluster({ nodes: [], version: '1.23.6' });

  it("schedules the same before and after, with 1.23's labels and taints", async () => {
    await makeNodes(cluster, '1.23');
    expect(await schedule(cluster, ORIGINAL)).toEqual(INTENDED);
    expect(await schedule(cluster, await migrated())).toEqual(INTENDED);
  });

  it("restores the intent with 1.24's labels and taints", async () => {
    await makeNodes(cluster, '1.24');
    expect(await schedule(cluster, ORIGINAL)).toEqual(BROKEN);
    expect(await schedule(cluster, await migrated())).toEqual(INTENDED);
  });
});

describe('on Kubernetes 1.34', () => {
  const cluster = useCluster({ nodes: [] });

  it('restores the intent, with and without the old toleration', async () => {
    await makeNodes(cluster, '1.34');
    expect(await schedule(cluster, ORIGINAL)).toEqual(BROKEN);
    expect(await schedule(cluster, await migrated())).toEqual(INTENDED);
    expect(await schedule(cluster, await migrated('--drop-legacy'))).toEqual(INTENDED);
  });
});
