import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { inScratchFolder, median, type Row, timed } from './support';

const CLUSTERS = 1000;
const ROUNDS = 5;
const LIMIT_PERCENT = 25;
const WAYS = ['bare', 'rendered', 'constructs'] as const;
type Round = Record<(typeof WAYS)[number], number>;

const cpuMs = (way: string, folder: string): number =>
  Number(timed([process.execPath, join(__dirname, 'cdk8s-process.cjs'), way, String(CLUSTERS), folder]).stdout);

function round(folder: string): Round {
  const times = Object.fromEntries(WAYS.map((way) => [way, cpuMs(way, folder)])) as Round;
  for (let index = 0; index < CLUSTERS; index++) {
    const texts = WAYS.map((way) => readFileSync(join(folder, way, `${index}`, 'addons.k8s.yaml'), 'utf8'));
    if (new Set(texts).size > 1) throw new Error(`The ways wrote different YAML for cluster ${index}.`);
  }
  for (const way of WAYS) rmSync(join(folder, way), { recursive: true });
  return times;
}

export async function measure(): Promise<Row[]> {
  const rounds = inScratchFolder((folder) => {
    cpuMs('objects', folder);
    return Array.from({ length: ROUNDS }, () => round(folder));
  });
  const addedTo = (way: keyof Round, what: string, limit?: number): Row => ({
    name: `cdk8s, ${CLUSTERS} clusters: our constructs add, to bare ApiObjects ${what}`,
    value: median(rounds.map((times) => 100 * (times.constructs / times[way] - 1))),
    unit: '% of CPU time',
    limit,
  });
  return [
    {
      name: `cdk8s, ${CLUSTERS} clusters as bare ApiObjects`,
      value: median(rounds.map(({ bare }) => bare)),
      unit: 'ms of CPU',
    },
    // This one counts the rendering too, which the fleet benchmark limits.
    addedTo('bare', 'read from JSON'),
    addedTo('rendered', 'fed by our renderer', LIMIT_PERCENT),
  ];
}
