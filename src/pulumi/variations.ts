import type * as pulumi from '@pulumi/pulumi';
import { type Path, startsWith, valueAt, withValueAt } from '../kube/json';
import type { Problem } from '../kube/problems';
import type { Schema } from '../schema/shapes';
import { type Settled, textsIn } from './inputs';
import type { Inspection } from '../workload/render';
import { isFreeForm, standInsAt } from './stand-ins';

/** An Output or a promise among the args. */
export interface LateInput {
  path: Path;
  output: pulumi.Output<unknown>;
  /** Tells its stand-ins from those of other inputs. */
  n: number;
  /** Absent until it has been waited for. */
  settled?: Settled;
}

export interface Source {
  args: unknown;
  schema: Schema;
  render: (props: unknown) => Inspection;
  /** Renders by the values of the inputs. Most are needed again when an Output settles. */
  cache: Map<string, Inspection>;
}

/** Inputs that are varied together, and the renders with other values in their place. */
export interface Variation {
  inputs: LateInput[];
  settled?: Settled;
  withStandIns: Inspection[];
  /** Those, and the renders with words from the plain args. */
  renders: Inspection[];
  withoutValue: Inspection;
  /** No two stand-ins were valid, as for a whole Corefile, so the renders do not show what follows from the inputs. */
  isInconclusive: boolean;
}

// Beyond this, as with a thousand hosts, the inputs under one prop are varied together, to keep the renders few.
const MOST_VARIED_ALONE = 24;
const MOST_WORDS = 12;

function groupsOf(inputs: readonly LateInput[]): LateInput[][] {
  const groups = new Map<string, LateInput[]>();
  for (const input of inputs) {
    const { path, n, settled } = input;
    const key = [inputs.length > MOST_VARIED_ALONE ? path[0] : n, !!settled?.known, settled?.isSecret].join();
    groups.set(key, [...(groups.get(key) ?? []), input]);
  }
  return [...groups.values()];
}

const fill = (props: unknown, inputs: readonly LateInput[], valueOf: (input: LateInput) => unknown): unknown =>
  inputs.reduce((filled, input) => withValueAt(filled, input.path, valueOf(input)), props);

/** The props once for each of the values that the inputs can take. */
function choicesFor(props: unknown, inputs: LateInput[], valuesOf: (input: LateInput) => unknown[]): unknown[] {
  const values = new Map(inputs.map((input) => [input, valuesOf(input)]));
  const length = Math.max(...[...values.values()].map((list) => list.length));
  const pick = (list: unknown[] = [], index: number): unknown => list[index % list.length];
  return Array.from({ length }, (_, index) => fill(props, inputs, (input) => pick(values.get(input), index)));
}

export const isAbout = ({ path }: Problem, inputs: LateInput[]): boolean =>
  inputs.some((input) => startsWith(path, input.path) || startsWith(input.path, path));

const isValidFor = (inputs: LateInput[], { roles, errors }: Inspection): boolean =>
  (!!roles || errors.length > 0) && !errors.some((error) => isAbout(error, inputs));

/** An input may turn out to be what a plain arg names, such as a mount's volume or a `$(VARIABLE)`. */
function wordsToTry(args: unknown, { errors, warnings, roles = {} }: Inspection): string[] {
  const wordsOf = (texts: string[]) => texts.flatMap((text) => [text, ...(text.match(/\w(?:[\w.-]*\w)?/g) ?? [])]);
  const mentioned = new Set([
    ...wordsOf([...errors, ...warnings].map(({ message }) => message)),
    ...errors.flatMap(({ path }) => textsIn(valueAt(args, path))),
    ...wordsOf(textsIn(args).filter((text) => text.includes('$('))),
    ...Object.values(roles).map(({ metadata }) => metadata.namespace),
  ]);
  return [...new Set(wordsOf(textsIn(args)))].filter((word) => mentioned.has(word)).slice(0, MOST_WORDS);
}

/** Renders with the values that are known and stand-ins for the rest, then with other values for each input in turn. */
export function renderVariations(
  source: Source,
  lateInputs: readonly LateInput[],
): { base: Inspection; variations: Variation[] } {
  const { args, schema, cache } = source;
  // A user's own add-on may throw on a value of a type that it never gets.
  const render = (props: unknown): Inspection => {
    try {
      const key = JSON.stringify(lateInputs.map(({ path }) => valueAt(props, path)));
      const inspection = cache.get(key) ?? source.render(props);
      cache.set(key, inspection);
      return inspection;
    } catch {
      return { errors: [], warnings: [] };
    }
  };
  const standIns = ({ path, n }: LateInput, words?: string[]): unknown[] => standInsAt(schema, path, n, words);
  const groups = groupsOf(lateInputs);
  let props = fill(args, lateInputs, (input) => (input.settled?.known ?? { value: standIns(input)[0] }).value);
  for (const inputs of groups.filter(([first]) => !first?.settled?.known)) {
    const choices = choicesFor(props, inputs, standIns);
    const best = choices.find((choice) => isValidFor(inputs, render(choice)));
    props = best ?? [...choices, fill(props, inputs, () => undefined)].find((choice) => render(choice).roles) ?? props;
  }
  const base = lateInputs.every(({ settled }) => settled?.known) ? source.render(props) : render(props);

  const words = groups.length > 0 ? wordsToTry(args, base) : [];
  const onlyWithWords = (input: LateInput): unknown[] => {
    const usual = new Set(standIns(input).map((value) => JSON.stringify(value)));
    const all = standIns(input, input.path[0] === 'namespace' ? [...words, 'kube-system'] : words);
    return all.filter((value) => !usual.has(JSON.stringify(value)));
  };
  const variations = groups.map((inputs): Variation => {
    const settled = inputs[0]?.settled;
    const withStandIns = choicesFor(props, inputs, standIns).map(render);
    const withWords = settled?.known ? [] : choicesFor(props, inputs, onlyWithWords).map(render);
    const rendered = withStandIns.filter(({ roles }) => roles);
    const isFree = inputs.some(({ path }) => isFreeForm(schema, path));
    return {
      inputs,
      settled,
      withStandIns,
      renders: [...withStandIns, ...withWords],
      withoutValue: settled ? base : render(fill(props, inputs, () => undefined)),
      isInconclusive: rendered.filter((it) => !isFree || isValidFor(inputs, it)).length < 2,
    };
  });
  return { base, variations };
}
