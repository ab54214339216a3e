import { appendFileSync, existsSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Clock } from '../../shared/clock';
import { ReinsError, toReinsError } from '../../shared/errors';
import { KiB, MiB } from '../../shared/limits';
import { randomId } from './digest';

const LARGEST_FILE = 2 * MiB;
const OLD_FILES = 2;
const LONGEST_ENTRY = 16 * KiB;

type Mask = (text: string) => string;

export const logFile = (dataFolder: string) => join(dataFolder, 'reins.log');

/** The diagnostic log: what a person needs in order to report a fault in Reins. It is no evidence, and it never throws. */
export class Log {
  /** With no `file`, entries go to standard error. */
  constructor(
    private readonly file: string | undefined,
    private readonly clock: Clock,
    private readonly mask: Mask,
  ) {}

  write(level: 'info' | 'warn' | 'error', text: string): void {
    const entry = `${new Date(this.clock.now()).toISOString()} ${level} ${this.shown(text)}\n`;
    try {
      if (this.file) return append(this.file, entry);
    } catch {
      // The disk is full, or the data folder has gone.
    }
    process.stderr.write(entry);
  }

  /**
   * The error as it may be told to an agent or a person. An unexpected one may quote anything, so it stays in
   * the log, with its stack, and only a reference to it is told.
   */
  explain(cause: unknown, during: string): ReinsError {
    const error = toReinsError(cause);
    if (error.code !== 'INTERNAL' || error.data?.log_ref) return error;
    const reference = randomId().slice(-8);
    const origin = error.cause instanceof Error ? error.cause : error;
    this.write('error', `[${reference}] ${during}: ${origin.stack ?? origin.message}`);
    const where = this.file ? '; `reins doctor` says where that is' : '';
    return new ReinsError(
      'INTERNAL',
      `Reins met an unexpected error. Its log has the details under ${reference}${where}.`,
      { log_ref: reference },
    );
  }

  /** Keeps the process alive through errors that nothing catches. Returns what ends that. */
  catchStrayErrors(): () => void {
    const report = (error: unknown) => void this.explain(error, 'outside any call');
    process.on('uncaughtException', report).on('unhandledRejection', report);
    return () => void process.off('uncaughtException', report).off('unhandledRejection', report);
  }

  /** Further lines are indented, so that no text can pose as an entry of its own. */
  private shown(text: string): string {
    try {
      return this.mask(text)
        .slice(0, LONGEST_ENTRY)
        .replace(/\r\n|[^\P{Cc}\t]/gu, '\n  ');
    } catch {
      return 'An entry was left out, because it could not be masked.';
    }
  }
}

function append(file: string, entry: string): void {
  if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) >= LARGEST_FILE) {
    for (let age = OLD_FILES; age > 0; age--) {
      const newer = age === 1 ? file : `${file}.${age - 1}`;
      if (existsSync(newer)) renameSync(newer, `${file}.${age}`);
    }
  }
  appendFileSync(file, entry, { mode: 0o600 });
}
