import type { BigIntStats } from 'node:fs';

/** A folder that the OS holds open, so that its names cannot come to mean those of another folder. */
export interface OpenFolder {
  stats(): BigIntStats;
  /** A path that reaches `name` in this very folder. */
  at(name: string): string;
  /** It fails with `ELOOP` on a link, and never blocks, even on a named pipe. */
  open(name: string, flags: number, mode?: number): number;
  /** It fails on a link, and on anything else that is not a folder. */
  child(name: string): OpenFolder;
  /** Renames `draft` to `name` in one step, in the place of whatever file or link is there. */
  replace(draft: string, name: string): void;
  link(name: string, target: string): void;
  setMode(mode: number): void;
  sync(): void;
  close(): void;
}
