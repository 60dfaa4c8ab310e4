// Apart from `snapshot.ts`, so that a command can take these flags without loading child_process.
export const SNAPSHOT_OPTIONS = {
  cluster: { type: 'string', multiple: true },
  live: { type: 'boolean' },
  context: { type: 'string' },
} as const;

export interface SnapshotFlags {
  cluster?: string[];
  live?: boolean;
  context?: string;
}
