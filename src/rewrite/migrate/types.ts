export interface MigrateOptions {
  /** Removes tolerations of the old key, once the new key is tolerated. Omitted, both stay. */
  dropLegacy?: boolean;
  /** The file's name. One that is not of YAML, JSON or a template is only reported on. Omitted, the text is read as YAML. */
  fileName?: string;
}

export interface MigrationChange {
  /** In the text that was given, counted from 1. */
  line: number;
  message: string;
}

/** A mention of the old key that is left for a person. */
export interface MigrationMention {
  /** In the text that was given, counted from 1. */
  line: number;
  /** Why it was not rewritten. */
  message: string;
  /** What to write there. */
  remedy: string;
}

export interface MigrateResult {
  /** The same as the text that was given when there are no changes. */
  text: string;
  changes: MigrationChange[];
  mentions: MigrationMention[];
  /** The lines where the old key stays on purpose, beside a twin for the new key that was already there. */
  alreadyMigrated: number[];
}
