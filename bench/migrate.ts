import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { LEGACY_ROLE_KEY } from '../src/kube/well-known';

export interface Row {
  name: string;
  value: number;
  unit: string;
  limit: number;
}

const FILES = 10_000;
const DOCUMENTS = 1_000;
const ROUNDS = 3;
/** A twin for the toleration, and the move of the selector. */
const CHANGES_PER_WORKLOAD = 2;

const workload = (index: number, key: string): string => `# Workload ${index}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-${index}
spec:
  replicas: 2
  selector:
    matchLabels: { app: app-${index} }
  template:
    metadata:
      labels: { app: app-${index} }
    spec:
      nodeSelector:
        ${key}: ""
      tolerations:
        - key: ${key} # dedicated nodes
          effect: NoSchedule
      containers:
        - name: app
          image: registry.example/app:1.${index}
          resources:
            requests: { cpu: 100m, memory: 64Mi }
`;

/** Seconds for one run, which must have made or offered a change in every affected workload. */
function time(command: string, args: string[], cwd: string, workloads: number): number {
  const { NODE_EXTRA_CA_CERTS, ...env } = process.env;
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, [command, 'migrate', ...args], {
    cwd,
    env,
    encoding: 'utf8',
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const seconds = (performance.now() - start) / 1000;
  if (status !== 0 || !stderr.includes(` ${workloads * CHANGES_PER_WORKLOAD} changes `)) {
    throw new Error(`migrate ${args.join(' ')} did not do the expected work: ${stderr}`);
  }
  return seconds;
}

function median(run: () => number): number {
  return Array.from({ length: ROUNDS }, run).sort((a, b) => a - b)[ROUNDS >> 1] ?? NaN;
}

function timeTree(command: string, folder: string): number {
  const write = (index: number, key: string): void => {
    const parent = join(folder, `team-${Math.floor(index / 500)}`, `app-${Math.floor(index / 20)}`);
    mkdirSync(parent, { recursive: true });
    writeFileSync(join(parent, `${index}.yaml`), workload(index, key));
  };
  for (let index = 0; index < FILES; index++) write(index, 'example.com/dedicated');
  writeFileSync(join(folder, '.gitignore'), 'node_modules/\n*.tgz\n/build\n');
  return median(() => {
    for (let index = 0; index < FILES; index += 10) write(index, LEGACY_ROLE_KEY);
    return time(command, ['.', '--write'], folder, FILES / 10);
  });
}

/** The default mode, so that the cost of the diff counts too. */
function timeFile(command: string, folder: string, documents: number): number {
  const texts = Array.from({ length: documents }, (_, index) => workload(index, LEGACY_ROLE_KEY));
  writeFileSync(join(folder, 'all.yaml'), texts.join('---\n'));
  return median(() => time(command, ['all.yaml'], folder, documents));
}

export async function measure(commandPath = join(__dirname, '../lib/bin/kube-addons.js')): Promise<Row[]> {
  const command = resolve(commandPath);
  const folder = mkdtempSync(join(tmpdir(), 'kube-addons-bench-'));
  try {
    const tree = timeTree(command, join(folder, 'tree'));
    const growth = timeFile(command, folder, 10 * DOCUMENTS) / timeFile(command, folder, DOCUMENTS);
    return [
      { name: 'migrate --write: 10,000 files, one in ten affected', value: tree, unit: 's', limit: 5 },
      { name: 'migrate: one file of 10,000 workloads against one of 1,000', value: growth, unit: 'x', limit: 12 },
    ];
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
