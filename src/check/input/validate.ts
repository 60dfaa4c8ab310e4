import type * as z from 'zod';
import { isRecord, type Path, valueAt } from '../../kube/json';
import type { Manifest } from '../../kube/manifests';
import { apiGroupOf } from '../../kube/pod-spec';
import { InputError, type Problem, refuse } from '../../kube/problems';
import type { KubeObject } from '../../kube/types';
import type { CheckOptions } from '../report';
import { CUSTOM_WORKLOAD_SHAPE, OPTIONS_SHAPE, SHAPES } from './shapes';

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
};

export const groupAndKindOf = ({ apiVersion, kind }: KubeObject): string => `${apiGroupOf(apiVersion)}/${kind}`;

export function isCustomWorkload(object: KubeObject): boolean {
  return (
    !SHAPES.has(groupAndKindOf(object)) && Array.isArray(valueAt(object, ['spec', 'template', 'spec', 'containers']))
  );
}

// Kubernetes reads a null field as an absent one, and a null label as an empty one.
function withoutNulls(value: unknown, key = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item));
  if (!isRecord(value)) return value;
  const holdsText = ['labels', 'matchLabels', 'nodeSelector'].includes(key);
  return Object.fromEntries(
    Object.entries(value).flatMap(([name, member]) => {
      if (member === null) return holdsText ? [[name, '']] : [];
      return [[name, withoutNulls(member, name)]];
    }),
  );
}

function explain(issue: z.core.$ZodIssue, value: unknown): string {
  if (value === undefined) return 'is missing. Add it.';
  const shown = typeof value === 'object' && value ? 'this' : JSON.stringify(value);
  switch (issue.code) {
    case 'invalid_type': {
      const expected = TYPE_NAMES[issue.expected] ?? 'a mapping';
      if (expected === 'text' && typeof value !== 'object') return `${shown} must be text. Put it in quotes.`;
      const isQuoted = typeof value === 'string' && /^(?:\d+|true|false)$/.test(value);
      return `${shown} must be ${expected}.${isQuoted ? ' Remove the quotes.' : ''}`;
    }
    case 'invalid_value':
      return `${shown} is not allowed. Use one of ${issue.values.filter(Boolean).join(', ')}, in that letter case.`;
    case 'too_small':
      return Array.isArray(value) ? 'is empty. Add an entry.' : `${shown} must be at least ${issue.minimum}.`;
    default:
      return `${shown} ${issue.message}`;
  }
}

const KNOWN_KINDS = new Map([...SHAPES.keys()].map((it) => [it.slice(it.indexOf('/') + 1).toLowerCase(), it]));

// Such an object would be skipped as a kind of no interest, and the check would pass without it.
function refuseMisspeltKind({ object, file, lineAt }: Manifest): void {
  const meant = KNOWN_KINDS.get(object.kind.trim().toLowerCase());
  // Custom resources have a dot in their group, and may reuse any name.
  if (!meant || meant === groupAndKindOf(object) || apiGroupOf(object.apiVersion).includes('.')) return;
  const [group, kind] = meant.split('/');
  refuse(
    `Kubernetes has no ${JSON.stringify(object.kind)} in ${object.apiVersion}. Write kind: ${kind} and apiVersion: ${group && `${group}/`}v1.`,
    { file, line: lineAt?.(['kind']) },
  );
}

/** The manifest, with every field that the check reads known to have its proper type. */
export function validated<T extends Manifest>(manifest: T): T {
  refuseMisspeltKind(manifest);
  const shape = isCustomWorkload(manifest.object) ? CUSTOM_WORKLOAD_SHAPE : SHAPES.get(groupAndKindOf(manifest.object));
  if (!shape || shape.safeParse(manifest.object).success) return manifest;
  const object = withoutNulls(manifest.object) as KubeObject;
  const { error } = shape.safeParse(object);
  if (!error) return { ...manifest, object };
  throw new InputError(
    error.issues.map((issue) => {
      const path = issue.path as Path;
      const message = `${explain(issue, valueAt(object, path))} (${object.kind} ${object.metadata.name})`;
      return { file: manifest.file, line: manifest.lineAt?.(path), path, message };
    }),
  );
}

export function validatedOptions(options: unknown): CheckOptions {
  const { data, error } = OPTIONS_SHAPE.safeParse(options);
  if (data) return data;
  const message = `is not an option. Use one of ${Object.keys(OPTIONS_SHAPE.shape).join(', ')}.`;
  throw new InputError(
    error.issues.flatMap((issue) => {
      if (issue.code === 'unrecognized_keys') return issue.keys.map((key): Problem => ({ path: [key], message }));
      const path = issue.path as Path;
      return { path, message: explain(issue, valueAt(options, path)) };
    }),
  );
}
