import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inScratchFolder, median, type Row, timed } from './support';

const CLUSTERS = 1000;
const ROUNDS = 3;
const FLEET = [process.execPath, join(__dirname, 'cdk8s-process.cjs'), String(CLUSTERS)];

export async function measure(): Promise<Row[]> {
  const rounds = inScratchFolder((folder) => {
    const objects = join(folder, 'objects.json');
    writeFileSync(objects, timed([...FLEET, 'objects']).stdout);
    const round = () => JSON.parse(timed([...FLEET, objects]).stdout) as { constructs: number; bare: number };
    return Array.from({ length: ROUNDS }, round);
  });
  return [
    {
      name: `cdk8s, ${CLUSTERS} clusters as bare ApiObjects`,
      value: median(rounds.map(({ bare }) => bare)),
      unit: 'ms of CPU',
    },
    {
      name: `cdk8s, ${CLUSTERS} clusters, added by our constructs`,
      value: median(rounds.map(({ constructs, bare }) => 100 * (constructs / bare - 1))),
      unit: '% of CPU time',
      limit: 25,
    },
  ];
}
