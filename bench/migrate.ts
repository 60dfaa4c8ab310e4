import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LEGACY_ROLE_KEY } from '../src/kube/well-known';
import { COMMAND, inScratchFolder, median, type Row, timed } from './support';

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
function time(args: string[], cwd: string, workloads: number): number {
  const { ms, stderr } = timed([process.execPath, COMMAND, 'migrate', ...args], 0, {
    cwd,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  if (!stderr.includes(` ${workloads * CHANGES_PER_WORKLOAD} changes `)) {
    throw new Error(`migrate ${args.join(' ')} did not do the expected work: ${stderr}`);
  }
  return ms / 1000;
}

const medianOf = (run: () => number): number => median(Array.from({ length: ROUNDS }, run));

function timeTree(folder: string): number {
  const write = (index: number, key: string): void => {
    const parent = join(folder, `team-${Math.floor(index / 500)}`, `app-${Math.floor(index / 20)}`);
    mkdirSync(parent, { recursive: true });
    writeFileSync(join(parent, `${index}.yaml`), workload(index, key));
  };
  for (let index = 0; index < FILES; index++) write(index, 'example.com/dedicated');
  writeFileSync(join(folder, '.gitignore'), 'node_modules/\n*.tgz\n/build\n');
  return medianOf(() => {
    for (let index = 0; index < FILES; index += 10) write(index, LEGACY_ROLE_KEY);
    return time(['.', '--write'], folder, FILES / 10);
  });
}

/** The default mode, so that the cost of the diff counts too. */
function timeFile(folder: string, documents: number): number {
  const texts = Array.from({ length: documents }, (_, index) => workload(index, LEGACY_ROLE_KEY));
  writeFileSync(join(folder, 'all.yaml'), texts.join('---\n'));
  return medianOf(() => time(['all.yaml'], folder, documents));
}

export async function measure(): Promise<Row[]> {
  return inScratchFolder((folder) => {
    const tree = timeTree(join(folder, 'tree'));
    const growth = timeFile(folder, 10 * DOCUMENTS) / timeFile(folder, DOCUMENTS);
    return [
      { name: 'migrate --write: 10,000 files, one in ten affected', value: tree, unit: 's', limit: 5 },
      { name: 'migrate: one file of 10,000 workloads against one of 1,000', value: growth, unit: 'x', limit: 12 },
    ];
  });
}
