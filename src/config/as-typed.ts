import type * as z from 'zod/mini';
import { isRecord, type Path } from '../kube/json';
import type { Problem } from '../kube/problems';
import type { YamlDocument } from '../manifests/documents';
import { scalarOf } from '../manifests/tree';
import { choicesOf, type Definition, type Schema } from '../schema/shapes';

export const inAnyCase = (word: string, known: readonly string[]): string | undefined =>
  known.includes(word) ? word : known.find((it) => it.toLowerCase() === word.toLowerCase());

/**
 * Reads a document as its author meant it, which only the schema can tell: `1.30` is text where text belongs,
 * `hostport` is `HostPort`, and `yes` is true. What fits nothing is left as it is for validation to explain.
 * A key that is set to null stays, as `undefined`, so that a merge can remove it.
 */
export function asTyped(
  root: Schema,
  document: YamlDocument,
  { nullRemovesEntries }: { nullRemovesEntries: boolean },
): { value: unknown; problems: Problem[] } {
  const problems: Problem[] = [];
  const textAt = (path: Path): string | undefined => scalarOf(document.memberAt(path)?.value)?.text;
  const isSpelledNull = (value: unknown, path: Path): boolean => value === null && textAt(path) !== '';

  function scalar(choices: Definition[], value: unknown, path: Path): unknown {
    if (choices.some(({ type }) => type === typeof value || type === 'unknown')) return value;
    const text = typeof value === 'string' ? value : (textAt(path) ?? String(value));
    for (const choice of choices) {
      if (choice.type === 'string') return text;
      if (choice.type === 'enum') return inAnyCase(text, Object.keys(choice.entries)) ?? text;
      if (choice.type === 'number' && /^-?\d+(?:\.\d+)?$/.test(text)) return Number(text);
      if (choice.type === 'boolean' && /^(?:true|yes|on|false|no|off)$/i.test(text))
        return /^(?:true|yes|on)$/i.test(text);
      if (choice.type === 'array') {
        const items = choicesOf(choice.element);
        if (!items.some(({ type }) => type === 'object')) return [scalar(items, value, path)];
      }
    }
    return value;
  }

  function object(shape: z.core.$ZodShape, value: Record<string, unknown>, path: Path): unknown {
    const entries = new Map<string, unknown>();
    const nulls = new Set<string>();
    for (const [typed, child] of Object.entries(value)) {
      const key = inAnyCase(typed, Object.keys(shape)) ?? typed;
      if (entries.has(key))
        problems.push({
          id: 'repeated-key',
          path: [...path, typed],
          message: 'is given twice, in different letter case. Keep one.',
        });
      if (isSpelledNull(child, [...path, typed])) nulls.add(key);
      const field = Object.hasOwn(shape, key) ? shape[key] : undefined;
      entries.set(key, field ? walk(field, child, [...path, typed]) : child);
    }
    return Object.fromEntries([...entries].filter(([key, child]) => child !== undefined || nulls.has(key)));
  }

  function record(valueType: Schema, value: Record<string, unknown>, path: Path): unknown {
    const entries = Object.entries(value).map(([key, child]) => {
      const isScalar = typeof child !== 'object';
      if (isScalar && scalarOf(document.memberAt([...path, key])?.key)?.text !== key) {
        problems.push({
          id: 'wrong-type',
          path: [...path, key],
          message: 'is not the key that you typed: YAML did not read it as text. Put it in quotes.',
        });
      }
      if (nullRemovesEntries && isSpelledNull(child, [...path, key])) return [key, undefined];
      const isBlankText = child === null && choicesOf(valueType)[0]?.type === 'string';
      return [key, isBlankText ? (textAt([...path, key]) ?? '') : (walk(valueType, child, [...path, key]) ?? null)];
    });
    return Object.fromEntries(entries);
  }

  /** A spelled-out null leaves a key out. A key with nothing after it may be a switch, or a value that got lost. */
  function blank(choices: Definition[], path: Path): object | undefined {
    const takes = (kind: string): boolean => choices.some(({ type }) => type === kind);
    if (takes('object') && (path.length === 1 || takes('boolean'))) return {};
    if (takes('array') || !(takes('object') || takes('record'))) {
      problems.push({
        id: 'missing-value',
        path,
        message: 'is blank. Give it a value or, for the default, remove it.',
      });
    }
    return undefined;
  }

  /** Where the schema takes text or anything else, a number that YAML would respell, such as 0123, stays text. */
  function freeForm(value: unknown, path: Path): unknown {
    if (Array.isArray(value)) return value.map((item, index) => freeForm(item, [...path, index]));
    if (isRecord(value))
      return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, freeForm(child, [...path, key])]));
    return typeof value === 'number' && textAt(path) !== String(value) ? (textAt(path) ?? value) : value;
  }

  function walk(schema: Schema, value: unknown, path: Path): unknown {
    const choices = choicesOf(schema);
    if (['string', 'unknown'].every((kind) => choices.some(({ type }) => type === kind))) return freeForm(value, path);
    if (value === null) {
      if (choices[0]?.type === 'unknown') return null;
      return textAt(path) === '' ? blank(choices, path) : undefined;
    }
    if (typeof value !== 'object') return scalar(choices, value, path);
    for (const choice of choices) {
      if (choice.type === 'object' && isRecord(value)) return object(choice.shape, value, path);
      if (choice.type === 'record' && isRecord(value)) return record(choice.valueType, value, path);
      if (choice.type === 'array' && Array.isArray(value)) {
        return value.map((item, index) => walk(choice.element, item, [...path, index]) ?? null);
      }
    }
    return value;
  }

  return { value: walk(root, document.value, []), problems };
}
