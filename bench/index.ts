// Usage: npm run bench -- [NAME...] [--chart FOLDER]...
import { parseArgs } from 'node:util';
import * as check from './check';
import * as fleet from './fleet';
import * as limits from './limits';
import * as migrate from './migrate';
import type { Row } from './support';
import * as synth from './synth';

const { values, positionals } = parseArgs({
  options: { chart: { type: 'string', multiple: true } },
  allowPositionals: true,
});

const BENCHMARKS: Record<string, () => Promise<Row[]>> = {
  synth: () => synth.measure(values.chart),
  fleet: fleet.measure,
  check: check.measure,
  migrate: migrate.measure,
  limits: limits.measure,
};

async function run(): Promise<void> {
  for (const name of positionals.length > 0 ? positionals : Object.keys(BENCHMARKS)) {
    const measure = BENCHMARKS[name];
    if (!measure) throw new Error(`${name} is not a benchmark. Use one of: ${Object.keys(BENCHMARKS).join(', ')}.`);
    for (const { name: what, value, unit, limit } of await measure()) {
      const holds = limit === undefined || value <= limit;
      const verdict = limit === undefined ? '' : ` (${holds ? 'within' : 'OVER'} ${limit})`;
      console.log(`${what}: ${Number(value.toPrecision(3))} ${unit}${verdict}`);
      if (!holds) process.exitCode = 1;
    }
  }
}

void run();
