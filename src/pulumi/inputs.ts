import * as pulumi from '@pulumi/pulumi';
import { isRecord, type Path, withValueAt } from '../kube/json';
import { InputError, type Problem } from '../kube/problems';
import type { Slots, StandIns } from './stand-ins';

/** An Output or a promise among the args. */
export interface LateInput {
  path: Path;
  /** The key of its slot. */
  slot: string;
  output: pulumi.Output<unknown>;
  standIns: ReturnType<StandIns>;
}

export interface SettledInput extends LateInput {
  isKnown: boolean;
  isSecret: boolean;
  /** The first stand-in while it is unknown. */
  value: unknown;
}

export const isLate = (value: unknown): boolean => pulumi.Output.isInstance(value) || value instanceof Promise;

/** The members of a list or a plain map. A class instance, such as a resource given by mistake, has none. */
export function membersOf(value: unknown): [string | number, unknown][] {
  if (Array.isArray(value)) return [...value.entries()];
  const isPlain = isRecord(value) && Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype) === null;
  return isPlain ? Object.entries(value) : [];
}

function lateValuesIn(value: unknown, path: Path): [Path, unknown][] {
  if (isLate(value)) return [[path, value]];
  return membersOf(value).flatMap(([key, member]) => lateValuesIn(member, [...path, key]));
}

function fits(path: Path, slot: string): boolean {
  const parts = slot.split('.');
  const isMatch = (key: string | number, part?: string): boolean =>
    typeof key === 'number' ? part === '#' : part === '*' || part === key;
  return parts.length === path.length && path.every((key, index) => isMatch(key, parts[index]));
}

function explainRefusal(path: Path, slots: Slots): string {
  const inside = Object.keys(slots)
    .map((slot) => slot.split('.'))
    .filter((parts) => parts.length > path.length && fits(path, parts.slice(0, path.length).join('.')))
    .map((parts) => parts[path.length]);
  const names = [...new Set(inside)].map((name) => (name === '*' || name === '#' ? 'its entries' : name));
  const hint = names.length > 0 ? ` Outputs can go inside it, in ${names.join(', ')}.` : '';
  return `is an Output or a promise, but is needed before any resource is made. Pass a plain value.${hint}`;
}

/** Finds the Outputs and promises in the args. Throws an `InputError` for those where a plain value is needed. */
export function findLateInputs(args: unknown, slots: Slots): LateInput[] {
  const problems: Problem[] = [];
  const inputs = lateValuesIn(args, []).flatMap(([path, value], index): LateInput[] => {
    const [slot, standIns] = Object.entries(slots).find(([it]) => fits(path, it)) ?? [];
    if (slot && standIns) return [{ path, slot, output: pulumi.output(value), standIns: standIns(index) }];
    problems.push({ path: path.length > 0 ? path : ['args'], message: explainRefusal(path, slots) });
    return [];
  });
  if (problems.length > 0) throw new InputError(problems);
  return inputs;
}

export const asUnknown = (input: LateInput): SettledInput => ({
  ...input,
  isKnown: false,
  isSecret: false,
  value: input.standIns[0],
});

/** Waits for an Output. Unlike `apply`, this also comes back when a preview does not know the value. */
export async function peek<T>(output: pulumi.Output<T>): Promise<{ known?: { value: T }; isSecret: boolean }> {
  let known: { value: T } | undefined;
  // Secrecy is decided only once the callback has run or has been skipped.
  const isSecret = await pulumi.isSecret(output.apply((value) => void (known = { value })));
  return { known, isSecret };
}

export async function settle(input: LateInput): Promise<SettledInput> {
  const { known, isSecret } = await peek(input.output);
  return { ...asUnknown(input), ...known, isKnown: !!known, isSecret };
}

export function withValues(args: unknown, values: readonly { path: Path; value: unknown }[]): unknown {
  return values.reduce((filled, { path, value }) => withValueAt(filled, path, value), args);
}
