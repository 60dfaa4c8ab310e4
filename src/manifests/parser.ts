// js-yaml 4 reads what kubectl reads, such as a closing bracket under its key. Stricter parsers, its successor among
// them, refuse such forms.

import { FAILSAFE_SCHEMA, loadAll, type Schema, Type, YAMLException } from 'js-yaml';
import { refuse } from '../kube/problems';
import { numberOf } from '../kube/yaml/numbers';
import { LIMITS, MIB } from './limits';
import { refuseSyntax } from './syntax-errors';
import type { Source } from './text';

/** A config is standard YAML, in which a key `on` stays text. Both read `0644` as octal, and dates as text. */
export type Dialect = 'kubectl' | 'config';

/** A part of a source that is parsed by itself. */
export interface Piece {
  start: number;
  text: string;
}

/** What the parser knows as it starts or finishes a node. Offsets count from the start of the piece. */
export interface ParserState {
  position: number;
  lineStart: number;
  kind: 'scalar' | 'mapping' | 'sequence' | null;
  result: unknown;
  anchor: string | null;
  tag: string | null;
}

function scalarType(name: string, read: (text: string) => unknown): Type {
  const construct = (text: string | null): unknown => read(text ?? '');
  return new Type(`tag:yaml.org,2002:${name}`, {
    kind: 'scalar',
    resolve: (text: string | null) => construct(text) !== undefined,
    construct,
  });
}

const spellings = (words: string): string[] =>
  words.split(' ').flatMap((word) => [word, word.toUpperCase(), word.charAt(0).toUpperCase() + word.slice(1)]);

function schemaWith(trueWords: string, falseWords: string): Schema {
  const [nulls, trues, falses] = ['null ~ ', trueWords, falseWords].map((words) => new Set(spellings(words)));
  return FAILSAFE_SCHEMA.extend({
    implicit: [
      scalarType('null', (text) => (nulls?.has(text) ? null : undefined)),
      scalarType('bool', (text) => trues?.has(text) || (falses?.has(text) ? false : undefined)),
      scalarType('int', numberOf),
    ],
    explicit: [
      scalarType('float', numberOf),
      scalarType('binary', (text) => Buffer.from(text, 'base64').toString()),
      // kubectl passes over any other tag.
      ...(['mapping', 'sequence', 'scalar'] as const).map(
        (kind) => new Type('', { kind, multi: true, construct: (data: unknown) => data ?? '' }),
      ),
    ],
  });
}

const SCHEMAS = { kubectl: schemaWith('true yes on y', 'false no off n'), config: schemaWith('true', 'false') };

/** Runs the parser over a piece. Returns nothing if a key is repeated and `allowsRepeats` is not set. */
export function parsePiece(
  source: Source,
  { start, text }: Piece,
  { dialect, allowsRepeats }: { dialect: Dialect; allowsRepeats: boolean },
  listener: (event: 'open' | 'close', state: ParserState) => void,
): unknown[] | undefined {
  if (source.text.length > LIMITS.yamlBytes) {
    const message = `is over ${LIMITS.yamlBytes / MIB} MiB, the limit for YAML. Split it, or save it as JSON.`;
    refuse('over-limit', message, { file: source.name });
  }
  try {
    // The package's types lack `maxDepth` and most of the state.
    const options: object = { schema: SCHEMAS[dialect], json: allowsRepeats, maxDepth: LIMITS.depth, listener };
    return loadAll(text, null, options);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    if (error.reason === 'duplicated mapping key') return undefined;
    return refuseSyntax(source, start + Math.min(error.mark.position, text.length - 1), error.reason);
  }
}
