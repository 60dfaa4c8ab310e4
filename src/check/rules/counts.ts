export type NumberOrPercent = number | string;

/** A number of pods, given outright or as a percentage of all. Each controller rounds its own way. */
export function countOf(amount: NumberOrPercent, all: number, round: (value: number) => number): number {
  return typeof amount === 'number' ? amount : round((Number.parseInt(amount, 10) * all) / 100);
}
