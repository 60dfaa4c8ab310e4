import { isDeepStrictEqual } from 'node:util';
import * as pulumi from '@pulumi/pulumi';
import { isRecord, type Path, valueAt } from '../kube/json';
import { formatProblem, type Problem } from '../kube/problems';
import type { KubeObject } from '../kube/types';
import { mapMembers, membersOf, plainValueNeeded } from './inputs';
import type { Inspection } from '../workload/render';
import { redact } from './secrets';
import { isAbout, type LateInput, renderVariations, type Source, type Variation } from './variations';

const valuesAt = (renders: Inspection[], path: Path): unknown[] =>
  renders.flatMap(({ roles }) => (roles ? [valueAt(roles, path)] : []));
const keysOf = (value: unknown): (string | number)[] => membersOf(value).map(([key]) => key);

/** Whether all that differs lies inside the members of `value`. A map may lack keys, which are then unknown. */
function hasShapeOf(value: unknown, other: unknown): boolean {
  if (Array.isArray(value)) return Array.isArray(other) && other.length === value.length;
  return isRecord(value) && isRecord(other) && keysOf(other).every((key) => Object.hasOwn(value, key));
}

/** An add-on's objects while some of its args have no value. Paths begin with a role. */
export class PartialRender {
  /** These may hold stand-ins and secrets, so only `inputAt` may pass them on. */
  readonly roles: Record<string, KubeObject>;
  private readonly base: Inspection;
  private readonly variations: Variation[];
  private readonly unknown: Variation[];

  constructor(
    source: Source,
    readonly inputs: readonly LateInput[],
  ) {
    ({ base: this.base, variations: this.variations } = renderVariations(source, inputs));
    this.roles = this.base.roles ?? {};
    this.unknown = this.variations.filter(({ settled }) => !settled?.known);
  }

  get errors(): Problem[] {
    const certain = this.certain('errors');
    if (certain.length > 0) return certain;
    const inputsOf = (variations: Variation[]): LateInput[] => variations.flatMap(({ inputs }) => inputs);
    if (!this.base.roles) {
      const inconclusive = this.unknown.filter(({ isInconclusive }) => isInconclusive);
      return plainValueNeeded(
        inputsOf(inconclusive.length > 0 ? inconclusive : this.unknown),
        'is needed to validate the other props',
      );
    }
    const deciding = this.unknown.filter(({ withStandIns }) => {
      const fewest = Math.min(...withStandIns.map(({ errors }) => errors.length));
      const best = withStandIns.flatMap(({ roles, errors }) => (roles && errors.length === fewest ? [roles] : []));
      return (
        new Set(
          best.map((roles) =>
            Object.entries(roles)
              .map(([role, { kind }]) => [role, kind])
              .join(),
          ),
        ).size > 1
      );
    });
    return plainValueNeeded(inputsOf(deciding), 'decides which resources exist');
  }

  get warnings(): Problem[] {
    return this.certain('warnings');
  }

  /** Every form that a value is seen to take. */
  possibleValuesAt(path: Path): unknown[] {
    return valuesAt([this.base, ...this.unknown.flatMap(({ renders }) => renders)], path);
  }

  isKnownAt(path: Path): boolean {
    return !this.unknown.some((variation) => this.affects(variation, path));
  }

  /** The inputs that a value follows from, and that have not been waited for. */
  pendingAt(path: Path): LateInput[] {
    return this.variations
      .filter(({ settled }) => !settled)
      .filter((it) => this.affects(it, path) || this.differsAt([it.withoutValue], path))
      .flatMap(({ inputs }) => inputs);
  }

  /** A value in which each part that follows from an input is an Output of it. Nothing may be pending at the path. */
  inputAt(path: Path, variations = this.variations.filter(({ settled }) => settled)): unknown {
    const value = valueAt(this.roles, path);
    const affecting = variations.filter((variation) => this.affects(variation, path));
    if (affecting.length === 0) return value;

    // An unknown name or selector would show as a replacement, so these two maps are always taken field by field.
    const isByField = path.length === 2 && (path[1] === 'metadata' || path[1] === 'spec') && isRecord(value);
    const owners = affecting.filter(
      (it) => !isByField && (this.isBlindAt(it, path) || valuesAt(it.renders, path).some((v) => !hasShapeOf(value, v))),
    );
    const others = affecting.filter((variation) => !owners.includes(variation));
    const absent = isByField ? this.possibleValuesAt(path).flatMap(keysOf) : [];
    const whole = isByField ? { ...Object.fromEntries(absent.map((key) => [key, undefined])), ...value } : value;
    const inner = mapMembers(whole, (_, key) => this.inputAt([...path, key], others));

    // A secret `undefined` would be sent as null.
    if (owners.length === 0 || (value === undefined && owners.every(({ settled }) => settled?.known))) return inner;
    // Pulumi itself then carries over what is unknown, what is secret and what depends on which resource.
    return pulumi.all(owners.flatMap(({ inputs }) => inputs.map(({ output }) => output))).apply(() => inner);
  }

  /** A problem without the secret inputs that it may repeat. */
  redact(problem: Problem, variations = this.variations): Problem {
    const secrets = variations
      .flatMap(({ inputs }) => inputs)
      .flatMap(({ path, settled }) => (settled?.isSecret && settled.known ? [{ path, ...settled.known }] : []));
    return secrets.length > 0 ? redact(problem, secrets) : problem;
  }

  private differsAt(renders: Inspection[], path: Path): boolean {
    return valuesAt(renders, path).some((other) => !isDeepStrictEqual(other, valueAt(this.roles, path)));
  }

  /** Where the renders cannot be trusted to show what follows from an input, so that it has to be assumed. */
  private isBlindAt({ settled, isInconclusive, renders }: Variation, [role, field]: Path): boolean {
    if (settled?.known) return !renders.some(({ roles }) => roles) && field !== 'metadata';
    const isUnpatched = this.base.errors.some(({ path }) => path[0] === 'patch' && path[1] === role);
    return isUnpatched || (isInconclusive && field !== 'metadata');
  }

  private affects(variation: Variation, path: Path): boolean {
    return this.isBlindAt(variation, path) || this.differsAt(variation.renders, path);
  }

  /** The problems that hold whatever the unknown inputs turn out to be. */
  private certain(severity: 'errors' | 'warnings'): Problem[] {
    const holdsFor = (problem: Problem, { renders }: Variation): boolean =>
      renders.length > 0 &&
      renders
        .filter(({ roles }) => roles || severity === 'errors')
        .every((render) => render[severity].some((other) => formatProblem(other) === formatProblem(problem)));
    // Every stand-in may be wrong in the same way, such as by lying outside a range.
    const mayBeFromStandIns = (problem: Problem, { inputs, isInconclusive }: Variation): boolean =>
      isAbout(problem, inputs) ? problem.id !== 'unknown-key' : isInconclusive && !!this.base.roles;
    return this.base[severity]
      .filter((problem) => this.unknown.every((it) => holdsFor(problem, it) && !mayBeFromStandIns(problem, it)))
      .map((problem) =>
        this.redact(
          problem,
          this.variations.filter((variation) => !holdsFor(problem, variation)),
        ),
      );
  }
}
