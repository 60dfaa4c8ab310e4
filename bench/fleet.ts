import { join } from 'node:path';
import { emptyStartMs, median, type Row, timed } from './support';

function renderFleet(clusters: number): { ms: number; peakMib: number } {
  const { ms, stdout } = timed([process.execPath, join(__dirname, 'fleet-process.cjs'), String(clusters)]);
  return { ms, peakMib: JSON.parse(stdout).peakMib };
}

export async function measure(): Promise<Row[]> {
  // Interleaved, so that a busy moment slows both alike.
  const runs = Array.from({ length: 5 }, () => ({
    empties: Array.from({ length: 9 }, emptyStartMs),
    ...renderFleet(1000),
  }));
  const empty = median(runs.flatMap(({ empties }) => empties));
  const thousand = median(runs.map(({ ms }) => ms));
  return [
    { name: 'fleet: 1,000 clusters to YAML, against the empty start', value: thousand / empty, unit: 'x', limit: 100 },
    {
      name: 'fleet: peak memory for 1,000 clusters',
      value: median(runs.map(({ peakMib }) => peakMib)),
      unit: 'MiB',
      limit: 300,
    },
    { name: 'fleet: 10,000 clusters against 1,000', value: renderFleet(10_000).ms / thousand, unit: 'x', limit: 12 },
  ];
}
