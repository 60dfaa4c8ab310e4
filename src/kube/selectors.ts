import type { Labels, LabelSelector, Requirement, Taint, Toleration } from './types';

const INTEGER = /^[+-]?\d+$/;

export function meetsRequirement(labels: Labels, { key, operator, values }: Requirement): boolean {
  const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
  switch (operator) {
    case 'Exists':
      return value !== undefined;
    case 'DoesNotExist':
      return value === undefined;
    case 'In':
      return value !== undefined && !!values?.includes(value);
    case 'NotIn':
      return value === undefined || !values?.includes(value);
    case 'Gt':
    case 'Lt': {
      const bound = values?.[0] ?? '';
      if (value === undefined || !INTEGER.test(value) || !INTEGER.test(bound)) return false;
      return operator === 'Gt' ? BigInt(value) > BigInt(bound) : BigInt(value) < BigInt(bound);
    }
    default:
      return false;
  }
}

/** An absent selector matches nothing, and an empty one everything. */
export function matchesSelector(labels: Labels, selector: LabelSelector | undefined): boolean {
  return (
    !!selector &&
    Object.entries(selector.matchLabels ?? {}).every(([key, value]) => labels[key] === value) &&
    (selector.matchExpressions ?? []).every((requirement) => meetsRequirement(labels, requirement))
  );
}

export function tolerates(toleration: Toleration, taint: Taint): boolean {
  if (toleration.effect && toleration.effect !== taint.effect) return false;
  if (toleration.key && toleration.key !== taint.key) return false;
  const { operator } = toleration;
  const value = toleration.value ?? '';
  if (!operator || operator === 'Equal') return value === (taint.value ?? '');
  // Exists, Gt and Lt ask of the taint's value what they ask of a label's.
  return meetsRequirement({ taint: taint.value ?? '' }, { key: 'taint', operator, values: [value] });
}
