import { closeSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CONTROL_PLANE_KEY, HOSTNAME_LABEL, ZONE_LABEL } from '../src/kube/well-known';
import { toYaml } from '../src/kube/yaml/write';
import { COMMAND, inScratchFolder, median, type Row, timed } from './support';

const NODES = 5_000;
const WORKLOADS = 1_000;
const ROUNDS = 3;
const FINDINGS = 1;
const POOLS = 20;
const CLAIMS_PER_WORKLOAD = 2;
const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const REPORT_MEMORY = `process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS));`;

const times = <T>(length: number, make: (index: number) => T): T[] => Array.from({ length }, (_, index) => make(index));
const nodeName = (index: number): string => `node-${String(index).padStart(5, '0')}.cluster.example`;

function node(index: number): object {
  const isControlPlane = index < 3;
  const pool = `pool-${index % POOLS}`;
  const room = { cpu: `${8 + (index % 3) * 8}`, memory: `${32_000_000 + index * 4}Ki`, pods: '110' };
  const dedicated = index % POOLS >= 16 ? [{ key: 'dedicated', value: pool, effect: 'NoSchedule' }] : [];
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: {
      name: nodeName(index),
      labels: {
        [HOSTNAME_LABEL]: nodeName(index),
        [ZONE_LABEL]: `zone-${index % 3}`,
        'kubernetes.io/os': 'linux',
        pool,
        ...(isControlPlane && { [CONTROL_PLANE_KEY]: '' }),
      },
    },
    spec: { taints: isControlPlane ? [{ key: CONTROL_PLANE_KEY, effect: 'NoSchedule' }] : dedicated },
    status: {
      capacity: room,
      allocatable: room,
      conditions: ['MemoryPressure', 'DiskPressure', 'PIDPressure', 'Ready'].map((type) => ({
        type,
        status: type === 'Ready' ? 'True' : 'False',
        lastHeartbeatTime: '2026-01-01T00:00:00Z',
      })),
      nodeInfo: { kubeletVersion: 'v1.34.1', osImage: 'Debian GNU/Linux 13' },
    },
  };
}

function container(index: number, hostPort?: number): object {
  const size = { cpu: `${100 + (index % 7) * 150}m`, memory: `${128 * (1 + (index % 5))}Mi` };
  const ports = [{ containerPort: 8080, hostPort }];
  return { name: 'app', image: 'registry.example/app:1', ports, resources: { requests: size, limits: size } };
}

function runningPod(index: number, nodes: number): object {
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: `running-${index}`, namespace: `team-${index % 50}`, labels: { app: `running-${index % 400}` } },
    spec: { nodeName: nodeName(index % nodes), containers: [container(index)] },
    status: { phase: 'Running' },
  };
}

const STORAGE_CLASS = {
  apiVersion: 'storage.k8s.io/v1',
  kind: 'StorageClass',
  metadata: { name: 'disks' },
  provisioner: 'disk.example',
  volumeBindingMode: 'WaitForFirstConsumer',
};
const namespaceOf = (workload: number): string => `team-${Math.floor(workload / 20)}`;
const isStateful = (workload: number): boolean => workload % 10 === 8;
const claimName = (workload: number, index: number): string => `data-app-${workload}-${index}`;

/** A StatefulSet's volumes are each on one node. The others are in a zone, on every node, or not made yet. */
function storage(workload: number, index: number, nodes: number): object[] {
  const name = claimName(workload, index);
  const [key, value] = isStateful(workload)
    ? [HOSTNAME_LABEL, nodeName((Math.floor(workload / 10) * POOLS + 3 + index) % nodes)]
    : [ZONE_LABEL, `zone-${workload % 3}`];
  const nodeSelectorTerms = [{ matchExpressions: [{ key, operator: 'In', values: [value] }] }];
  const isTied = isStateful(workload) || ([0, 1, 2, 3, 7].includes(workload % 10) && workload % 200 !== 0);
  const isBound = isTied || index === 0;
  const shared = { accessModes: [isStateful(workload) ? 'ReadWriteOnce' : 'ReadWriteMany'], storageClassName: 'disks' };
  const claim = {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name, namespace: namespaceOf(workload) },
    spec: { ...shared, resources: { requests: { storage: '1Gi' } }, volumeName: isBound ? name : undefined },
  };
  const volume = {
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name },
    spec: {
      ...shared,
      capacity: { storage: '1Gi' },
      nodeAffinity: isTied ? { required: { nodeSelectorTerms } } : undefined,
    },
  };
  return isBound ? [claim, volume] : [claim];
}

/** Every filter is in the mix, and one workload in ten cannot fit. */
function workload(index: number): object {
  const labels = { app: `app-${index}` };
  const term = (topologyKey: string, app = labels.app) => ({ topologyKey, labelSelector: { matchLabels: { app } } });
  const spread = (key: string) => ({
    ...term(key),
    maxSkew: 1,
    whenUnsatisfiable: 'DoNotSchedule',
    nodeTaintsPolicy: 'Honor',
  });
  const pool = `pool-${Math.floor(index / 10) % POOLS}`;
  const outsidePool = { key: 'pool', operator: 'NotIn', values: [pool, `retired-${index}`] };
  const placements = [
    {},
    { nodeSelector: { pool }, tolerations: [{ key: 'dedicated', value: pool }] },
    { affinity: { nodeAffinity: { [REQUIRED]: { nodeSelectorTerms: [{ matchExpressions: [outsidePool] }] } } } },
    { affinity: { podAntiAffinity: { [REQUIRED]: [term(HOSTNAME_LABEL)] } } },
    { affinity: { podAffinity: { [REQUIRED]: [term(ZONE_LABEL, `app-${index - 1}`)] } } },
    { topologySpreadConstraints: [spread(HOSTNAME_LABEL)] },
    { topologySpreadConstraints: [spread(ZONE_LABEL), spread(HOSTNAME_LABEL)] },
    { containers: [container(index, 8000 + (index % 100))] },
    { tolerations: [{ key: CONTROL_PLANE_KEY, operator: 'Exists' }] },
    { nodeSelector: { pool: 'pool-19' } },
  ];
  const isDaemon = index % 200 === 0;
  const volumes = times(isStateful(index) ? 0 : CLAIMS_PER_WORKLOAD, (claim) => ({
    name: `data-${claim}`,
    persistentVolumeClaim: { claimName: claimName(index, claim) },
  }));
  const volumeClaimTemplates = [{ metadata: { name: 'data' }, spec: { storageClassName: 'disks' } }];
  return {
    apiVersion: 'apps/v1',
    kind: isDaemon ? 'DaemonSet' : isStateful(index) ? 'StatefulSet' : 'Deployment',
    metadata: { name: labels.app, namespace: namespaceOf(index) },
    spec: {
      ...(!isDaemon && { replicas: 2 + (index % 3) }),
      ...(isStateful(index) && { volumeClaimTemplates }),
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [container(index)], volumes, ...placements[index % 10] } },
    },
  };
}

/** The median time and the highest peak. The output is JSON, the larger kind: it names every eligible node. */
function measureSize(folder: string, workloads: number, nodes: number): { seconds: number; mebibytes: number } {
  const claims = times(workloads, (owner) => times(CLAIMS_PER_WORKLOAD, (index) => storage(owner, index, nodes))).flat(
    2,
  );
  const items = [
    STORAGE_CLASS,
    ...claims,
    ...times(nodes, node),
    ...times(2 * nodes, (index) => runningPod(index, nodes)),
  ];
  writeFileSync(join(folder, 'cluster.json'), JSON.stringify({ apiVersion: 'v1', kind: 'List', items }, null, 4));
  writeFileSync(join(folder, 'all.yaml'), toYaml(times(workloads, workload)));
  writeFileSync(join(folder, 'memory.cjs'), REPORT_MEMORY);
  const args = ['--require=./memory.cjs', COMMAND, 'check', 'all.yaml', '--cluster=cluster.json', '--format=json'];

  const runs = times(ROUNDS, () => {
    const output = openSync(join(folder, 'report.json'), 'w');
    const { ms, stderr } = timed([process.execPath, ...args], FINDINGS, {
      cwd: folder,
      stdio: ['ignore', output, 'pipe'],
    });
    closeSync(output);
    const kibibytes = /^peak (\d+)\n$/.exec(stderr)?.[1];
    if (!kibibytes) throw new Error(`check did not run as expected: ${stderr}`);
    return { seconds: ms / 1000, mebibytes: Number(kibibytes) / 1024 };
  });

  const verdicts = readFileSync(join(folder, 'report.json'), 'latin1').match(/"verdict":"[\w-]+"/g) ?? [];
  const refused = verdicts.filter((it) => it.includes('does-not-fit')).length;
  if (verdicts.length !== workloads || refused < workloads / 10 || refused > workloads / 2) {
    throw new Error(`check judged ${verdicts.length} of ${workloads} workloads, and refused ${refused}`);
  }
  return {
    seconds: median(runs.map(({ seconds }) => seconds)),
    mebibytes: Math.max(...runs.map(({ mebibytes }) => mebibytes)),
  };
}

export async function measure(): Promise<Row[]> {
  return inScratchFolder((folder) => {
    const at = (workloads: number, nodes: number) => measureSize(folder, workloads, nodes);
    const full = at(WORKLOADS, NODES);
    const growthFrom = (workloads: number, nodes: number): number => full.seconds / at(workloads, nodes).seconds;
    return [
      { name: 'check: 1,000 workloads and 2,000 claims against 5,000 nodes', value: full.seconds, unit: 's', limit: 5 },
      { name: 'check: peak memory of the same', value: full.mebibytes, unit: 'MiB', limit: 1024 },
      { name: 'check: 5,000 nodes against 500', value: growthFrom(WORKLOADS, NODES / 10), unit: 'x', limit: 12 },
      { name: 'check: 1,000 workloads against 100', value: growthFrom(WORKLOADS / 10, NODES), unit: 'x', limit: 12 },
    ];
  });
}
