import { attempt, type Problem } from '../../kube/problems';
import { CONTROL_PLANE_KEY, LEGACY_ROLE_KEY } from '../../kube/well-known';
import { applySplices, inOrder, type Splice } from '../../manifests/splices';
import { lineFinder } from '../../manifests/text';
import { adviceFor, isManifestName, looksLikeTemplate, type Reason, reasonForFile, reasonForString } from './advice';
import { editsFor } from './edits';
import { parseFile } from './parse';
import { planMigration, type Step } from './plan';
import { findOldKeys, findOldRoleValues, mentionsOldRole, respell } from './spellings';
import { type Rendering, renderingsOf } from './templates';
import type { MigrateOptions, MigrateResult, MigrationMention } from './types';
import { meansWhatWasPlanned } from './verify';

export interface Rewrite extends MigrateResult {
  edits: Splice[];
  /** Why text that is no template could not be read. */
  problem?: Problem;
}

type Outcome = 'edited' | 'kept' | Reason;

interface Migration {
  /** For the old key at an offset. */
  outcomeAt(offset: number): Outcome;
  steps: Step[];
  edits: Splice[];
}

const leaving = (reason: Reason): Migration => ({ outcomeAt: () => reason, steps: [], edits: [] });

function unverified({ outcomeAt }: Migration): Migration {
  return {
    outcomeAt: (offset) => (outcomeAt(offset) === 'edited' ? 'unverified' : outcomeAt(offset)),
    steps: [],
    edits: [],
  };
}

function describe({ action, subject }: Step): string {
  if (action === 'twin') return `The ${subject} is copied for ${CONTROL_PLANE_KEY}.`;
  if (action === 'rename') return `The ${subject} moves to ${CONTROL_PLANE_KEY}.`;
  return `The ${subject} is removed, because there is already one for ${CONTROL_PLANE_KEY}.`;
}

/** Accounts for every place where the text has the old role, whether or not the parser saw it. */
function report(text: string, { outcomeAt, steps, edits }: Migration): Rewrite {
  const lineOf = lineFinder(text);
  const mentions = new Map<string, MigrationMention>();
  const kept: number[] = [];
  for (const { offset, spelling } of findOldKeys(text)) {
    const [line, outcome] = [lineOf(offset), outcomeAt(offset)];
    if (outcome === 'kept') kept.push(line);
    else if (outcome !== 'edited')
      mentions.set(`${line} ${outcome}`, { line, ...adviceFor(outcome, respell(spelling)) });
  }
  for (const line of findOldRoleValues(text).map(lineOf)) {
    mentions.set(`${line} role-value`, { line, ...adviceFor('role-value', CONTROL_PLANE_KEY) });
  }
  return {
    text: applySplices(text, edits),
    changes: steps.map((step) => ({ line: lineOf(step.offset), message: describe(step) })),
    mentions: [...mentions.values()].sort((a, b) => a.line - b.line),
    alreadyMigrated: kept,
    edits,
  };
}

/** Migrates plain YAML, or one branch of a template. */
function migrateYaml(text: string, dropLegacy: boolean, rendering?: Rendering): Migration {
  const yaml = rendering?.text ?? text;
  const before = parseFile(yaml);
  const plan = planMigration(before, dropLegacy, rendering);
  const outcomes = new Map<number, Outcome>();
  for (const [{ content, text: value }, planned] of plan.outcomes) {
    const written = text.slice(content.start, content.end);
    const outcome =
      planned === 'unknown' && value !== LEGACY_ROLE_KEY ? reasonForString(rendering ? written : value) : planned;
    for (const { offset } of findOldKeys(written)) outcomes.set(content.start + offset, outcome);
  }
  const outcomeAt = (offset: number): Outcome => outcomes.get(offset) ?? (rendering ? 'template' : 'comment');
  const migration = { outcomeAt, steps: plan.steps, edits: editsFor(text, plan) };
  if (migration.edits.length === 0) return migration;

  // The safety net: the new text must parse, mean what was planned, and need nothing more.
  const after = attempt(() => parseFile(applySplices(yaml, rendering ? editsFor(yaml, plan) : migration.edits))).value;
  const isSound = after && meansWhatWasPlanned(before, plan, after);
  return isSound && (rendering || planMigration(after, dropLegacy).steps.length === 0)
    ? migration
    : unverified(migration);
}

function migrateBranches(text: string, dropLegacy: boolean): Migration {
  const branches = renderingsOf(text).map((rendering) => ({
    ...(attempt(() => migrateYaml(text, dropLegacy, rendering)).value ?? leaving('template')),
    owns: rendering.owns,
  }));
  return {
    outcomeAt: (offset) => branches.find(({ owns }) => owns(offset))?.outcomeAt(offset) ?? 'template',
    steps: branches.flatMap(({ steps }) => steps).sort((a, b) => a.offset - b.offset),
    edits: inOrder(branches.flatMap(({ edits }) => edits)),
  };
}

function migrateTemplate(text: string, dropLegacy: boolean): Migration {
  const migration = migrateBranches(text, dropLegacy);
  const needsMore = migrateBranches(applySplices(text, migration.edits), dropLegacy).steps.length > 0;
  return needsMore ? unverified(migration) : migration;
}

/** `migrateManifests`, with the edits that the command needs for its diff. */
export function rewrite(text: string, { dropLegacy = false, fileName }: MigrateOptions): Rewrite {
  if (!mentionsOldRole(text)) return { text, changes: [], mentions: [], alreadyMigrated: [], edits: [] };
  if (fileName !== undefined && !isManifestName(fileName)) {
    const reason = reasonForFile(fileName, text);
    return report(text, reason === 'template' ? migrateTemplate(text, dropLegacy) : leaving(reason));
  }
  const { value, problems } = attempt(() => migrateYaml(text, dropLegacy));
  if (value) return report(text, value);
  const [problem] = problems;
  if (looksLikeTemplate(text) && problem?.id !== 'over-limit') return report(text, migrateTemplate(text, dropLegacy));
  const result = report(text, leaving('unparsed'));
  const message = `${problem?.line ? `At line ${problem.line}, the` : 'The'} file ${problem?.message}`;
  return { ...result, problem, mentions: result.mentions.map((mention) => ({ ...mention, message })) };
}
