import { InputError, type Problem } from '../../kube/problems';
import { CONTROL_PLANE_KEY, LEGACY_ROLE_KEY } from '../../kube/well-known';
import { lineFinder } from '../../kube/yaml/positions';
import { applySplices, type Splice } from '../text';
import { adviceFor, isManifestName, looksLikeTemplate, type Reason, reasonForFile, reasonForString } from './advice';
import { editsFor } from './edits';
import { type ParsedFile, parseFile } from './parse';
import { type Plan, planMigration, type Step } from './plan';
import { findOldKeys, mentionsOldKey, respell } from './spellings';
import type { MigrateOptions, MigrateResult, MigrationMention } from './types';
import { meansWhatWasPlanned } from './verify';

export interface Rewrite extends MigrateResult {
  edits: Splice[];
  /** Why text that is no template could not be read. */
  problem?: Problem;
}

type Outcome = 'edited' | 'kept' | Reason;

function describe({ action, subject }: Step): string {
  if (action === 'twin') return `The ${subject} gains a twin for ${CONTROL_PLANE_KEY}.`;
  if (action === 'rename') return `The ${subject} moves to ${CONTROL_PLANE_KEY}.`;
  return `The ${subject} goes, since the same is there for ${CONTROL_PLANE_KEY}.`;
}

/** Accounts for every place where the text has the old key, whether or not the parser saw it. */
function account(text: string, outcomeAt: (offset: number) => Outcome, steps: readonly Step[] = []): Rewrite {
  const lineOf = lineFinder(text);
  const mentions = new Map<string, MigrationMention>();
  const kept: number[] = [];
  for (const { offset, spelling } of findOldKeys(text)) {
    const [line, outcome] = [lineOf(offset), outcomeAt(offset)];
    if (outcome === 'kept') kept.push(line);
    else if (outcome !== 'edited')
      mentions.set(`${line} ${outcome}`, { line, ...adviceFor(outcome, respell(spelling)) });
  }
  const changes = steps.map((step) => ({ line: lineOf(step.offset), message: describe(step) }));
  return { text, changes, mentions: [...mentions.values()], alreadyMigrated: kept, edits: [] };
}

function leaveUnparsed(text: string, { problems: [problem] }: InputError): Rewrite {
  if (looksLikeTemplate(text) && !problem?.message.includes('limit')) return account(text, () => 'template');
  const result = account(text, () => 'unparsed');
  const message = `${problem?.line ? `At line ${problem.line}, the` : 'The'} file ${problem?.message}`;
  return { ...result, problem, mentions: result.mentions.map((mention) => ({ ...mention, message })) };
}

function outcomesByOffset(text: string, plan: Plan): Map<number, Outcome> {
  const outcomes = new Map<number, Outcome>();
  for (const [{ content, value }, planned] of plan.outcomes) {
    const outcome = planned === 'unknown' && value !== LEGACY_ROLE_KEY ? reasonForString(value) : planned;
    for (const { offset } of findOldKeys(text.slice(content.start, content.end))) {
      outcomes.set(content.start + offset, outcome);
    }
  }
  return outcomes;
}

/** The safety net: the new text must parse, mean what was planned, and need nothing more. */
function isSound(before: ParsedFile, plan: Plan, rewritten: string, dropLegacy: boolean): boolean {
  try {
    const after = parseFile(rewritten);
    return (
      meansWhatWasPlanned(before.documents, plan, after.documents) &&
      planMigration(after, dropLegacy).steps.length === 0
    );
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

function rewriteYaml(text: string, dropLegacy: boolean): Rewrite {
  const parsed = parseFile(text);
  const plan = planMigration(parsed, dropLegacy);
  const outcomes = outcomesByOffset(text, plan);
  const outcomeAt = (offset: number): Outcome => outcomes.get(offset) ?? 'comment';
  const edits = editsFor(text, plan);
  const rewritten = applySplices(text, edits);
  if (edits.length > 0 && !isSound(parsed, plan, rewritten, dropLegacy)) {
    return account(text, (offset) => (outcomeAt(offset) === 'edited' ? 'unverified' : outcomeAt(offset)));
  }
  return { ...account(text, outcomeAt, plan.steps), text: rewritten, edits };
}

/** `migrateManifests`, with the edits that the command needs for its diff. */
export function rewrite(text: string, { dropLegacy = false, fileName }: MigrateOptions): Rewrite {
  if (!mentionsOldKey(text)) return { text, changes: [], mentions: [], alreadyMigrated: [], edits: [] };
  if (fileName !== undefined && !isManifestName(fileName)) {
    const reason = reasonForFile(fileName, text);
    return account(text, () => reason);
  }
  try {
    return rewriteYaml(text, dropLegacy);
  } catch (error) {
    if (error instanceof InputError) return leaveUnparsed(text, error);
    throw error;
  }
}
