import * as z from 'zod/mini';
import { refuse } from '../../kube/problems';
import { parse } from '../../schema/validate';
import { rewrite } from './rewrite';
import type { MigrateOptions, MigrateResult } from './types';

export type { MigrateOptions, MigrateResult, MigrationChange, MigrationMention } from './types';

const optionsSchema = z.strictObject({ dropLegacy: z.optional(z.boolean()), fileName: z.optional(z.string()) });

/**
 * Moves YAML or JSON from the old role key to `node-role.kubernetes.io/control-plane`, changing only the bytes it
 * must. What cannot be rewritten safely, text that does not parse included, comes back under `mentions`.
 */
export function migrateManifests(text: string, options: MigrateOptions = {}): MigrateResult {
  if (typeof text !== 'string')
    refuse('wrong-type', "migrateManifests takes text. Read the file with the encoding 'utf8'.");
  const { edits, problem, ...result } = rewrite(text, parse(optionsSchema, options));
  return result;
}
