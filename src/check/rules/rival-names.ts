import { titleOf } from '../input/inventory';
import type { Contender } from '../scheduler/rivals';
import { listed } from '../words';

const SHOWN = 3;

/** Names the first few of a workload's rivals. There may be thousands, for each of thousands of findings. */
export function rivalNames(contenders: readonly Contender[], own: Contender): string {
  const first = contenders.slice(0, SHOWN + 1).filter((it) => it !== own);
  const all = contenders.length - (contenders.includes(own) ? 1 : 0);
  return listed(
    first.map(({ applicant }) => titleOf(applicant.entry)),
    SHOWN,
    all,
  );
}
