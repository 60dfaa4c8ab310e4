import type { Path } from '../kube/json';
import { formatQuantity, parseQuantity, toMillis, toUnits } from '../kube/quantity';
import type { EnvVar, ResourceRequirements } from '../kube/types';
import { optsIn, type Placement } from '../placement/schema';
import type { Context } from './context';
import type { Needs } from './load';
import type { Resources } from './schema';

/** What one container asks for, and where the user can say otherwise. */
export interface Sizing {
  defaults: { cpu: string; memory: string };
  /** Raises the defaults. */
  needs?: Needs;
  given: Resources | undefined;
  path: Path;
}

const RESOURCE_NAMES = ['cpu', 'memory', 'ephemeral-storage'] as const;
const ONE_MILLICORE = 1_000_000n;
// Container runtimes refuse less.
const LEAST_MEMORY = 6n * 2n ** 20n * 10n ** 9n;
const MILLION_CORES = 10n ** 15n;

/** What is wrong with an amount that is well formed but cannot be meant. */
export function faultOfAmount(name: (typeof RESOURCE_NAMES)[number], given: unknown): string | undefined {
  const amount = parseQuantity(given);
  if (amount === undefined) return undefined;
  if (name !== 'cpu')
    return amount < LEAST_MEMORY ? `${given} is under 6Mi. For mebibytes, write Mi, as in 256Mi.` : undefined;
  if (amount >= MILLION_CORES) return `${given} is a million cores or more. For thousandths, write m, as in 100m.`;
  return amount % ONE_MILLICORE > 0n ? `${given} is finer than 1m. Round it.` : undefined;
}

export function qosOf(given: Resources | undefined, placement: Placement): 'guaranteed' | 'burstable' {
  return given?.qos ?? (optsIn(placement) ? 'guaranteed' : 'burstable');
}

function usualAmount({ defaults, needs }: Sizing, name: 'cpu' | 'memory'): bigint {
  const [floor = 0n, needed = 0n] = [defaults[name], needs?.[name]].map(parseQuantity);
  return needed > floor ? needed : floor;
}

export function resolveResources({ props, diagnostics }: Context, sizing: Sizing): ResourceRequirements {
  const { given, path } = sizing;
  const isGuaranteed = qosOf(given, props.placement) === 'guaranteed';
  const resolved: Record<'requests' | 'limits', Record<string, string>> = { requests: {}, limits: {} };

  for (const name of RESOURCE_NAMES) {
    const spell = (amount: bigint): string => formatQuantity(amount, name === 'cpu' ? 'decimal' : 'binary');
    const [asked, cap] = (['requests', 'limits'] as const).map((side) => {
      const fault = faultOfAmount(name, given?.[side]?.[name]);
      if (fault) diagnostics.error('invalid-value', [...path, side, name], fault);
      return parseQuantity(given?.[side]?.[name]);
    });
    const usual = name === 'ephemeral-storage' ? undefined : usualAmount(sizing, name);
    const request = asked ?? (cap !== undefined && (isGuaranteed || usual === undefined || cap < usual) ? cap : usual);
    if (request === undefined) continue;

    const usualMemoryCap = usual !== undefined && usual > request ? usual : request;
    const isCappedAnyway = name === 'memory' && given?.defaultMemoryLimit !== false;
    const limit = cap ?? (isGuaranteed ? request : isCappedAnyway ? usualMemoryCap : undefined);
    resolved.requests[name] = spell(request);
    if (limit === undefined) continue;
    resolved.limits[name] = spell(limit);

    const sides = `the ${name} request is ${spell(request)} and the limit ${spell(limit)}`;
    if (request > limit) diagnostics.error('conflicting-props', path, `${sides}. A request cannot be above its limit.`);
    else if (isGuaranteed && request < limit && name !== 'ephemeral-storage') {
      diagnostics.error(
        'conflicting-props',
        path,
        `${sides}, but guaranteed resources need them equal. Give only one, or set qos: burstable.`,
      );
    }
  }
  return resolved;
}

// The rest is for what the Go runtime does not count.
const HEAP_SHARE = 0.9;

/** Go sizes itself by the node, not the container, and is then throttled or killed. These tell it the limits. */
export function goRuntimeEnv({ limits }: ResourceRequirements = {}): EnvVar[] {
  const [cpu, memory] = [parseQuantity(limits?.cpu), parseQuantity(limits?.memory)];
  return [
    ...(cpu ? [{ name: 'GOMAXPROCS', value: String(Math.ceil(toMillis(cpu) / 1000)) }] : []),
    ...(memory ? [{ name: 'GOMEMLIMIT', value: `${Math.floor((toUnits(memory) * HEAP_SHARE) / 2 ** 20)}MiB` }] : []),
  ];
}
