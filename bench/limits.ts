import { excessiveInput, HEAP_CAP } from '../test/support/excessive-input';
import { COMMAND, inScratchFolder, type Row, timed } from './support';

const BAD_INPUT = 2;

export async function measure(): Promise<Row[]> {
  const times = inScratchFolder((folder) =>
    excessiveInput(folder).map(({ args }) => timed([process.execPath, HEAP_CAP, COMMAND, ...args], BAD_INPUT).ms),
  );
  return [
    {
      name: `limits: the slowest of ${times.length} refusals, in a 128 MiB heap`,
      value: Math.max(...times) / 1000,
      unit: 's',
      limit: 1,
    },
  ];
}
