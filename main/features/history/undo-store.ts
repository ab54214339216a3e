import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Clock } from '../../../shared/clock';
import { DAY, HOUR, MiB } from '../../../shared/limits';
import type { FileChange } from '../../../shared/trace';
import type { Workspace } from '../../core/sessions/workspaces';
import type { Snapshot } from '../../platform/snapshots';

const KEPT = { bytes: 512 * MiB, ms: 14 * DAY };
/** A file takes at least a block on disk, so this also bounds how many there are. */
const SMALLEST_FILE = 16 * 1024;

export interface UndoEntry extends FileChange {
  /** Absent for a file that was created, and for one whose earlier content could not be had. */
  before?: Snapshot;
  /** `stateOf` what the action left. Undoing is refused if the file is no longer that. */
  after: string;
}

export interface Undoable {
  workspace: Workspace;
  by: 'tool' | 'command';
  entries: UndoEntry[];
}

/** What files held before an action: one encrypted file for each trace, outside the database and every export. */
export class UndoStore {
  readonly events = new EventEmitter<{ kept: [Undoable] }>().setMaxListeners(0);
  private readonly folder: string;
  private sinceTrim = { bytes: 0, at: -Infinity };
  private trimming?: Promise<void>;

  constructor(
    dataFolder: string,
    private readonly key: Buffer,
    private readonly clock: Clock,
  ) {
    this.folder = join(dataFolder, 'undo');
  }

  keep(traceId: string, { entries, ...rest }: Undoable): void {
    const header = entries.map(({ before, ...entry }) => ({
      ...entry,
      before: before && { ...before, bytes: before.bytes.length },
    }));
    const nonce = randomBytes(12);
    const cipher = createCipheriv('aes-256-gcm', this.key, nonce).setAAD(Buffer.from(traceId));
    const plain = [
      Buffer.from(`${JSON.stringify({ ...rest, entries: header })}\n`),
      ...entries.flatMap(({ before }) => before?.bytes ?? []),
    ];
    const sealed = Buffer.concat([
      nonce,
      ...plain.map((piece) => cipher.update(piece)),
      cipher.final(),
      cipher.getAuthTag(),
    ]);
    if (!existsSync(this.folder)) mkdirSync(this.folder, { mode: 0o700 });
    writeFileSync(join(this.folder, traceId), sealed, { mode: 0o600 });
    this.events.emit('kept', { ...rest, entries });
    this.sinceTrim.bytes += Math.max(sealed.length, SMALLEST_FILE);
    this.trimIfDue();
  }

  /** Undefined if nothing is kept, or what is kept does not decrypt. */
  find(traceId: string): Undoable | undefined {
    let plain: Buffer;
    try {
      const sealed = readFileSync(join(this.folder, traceId.replace(/\W/g, '')));
      const decipher = createDecipheriv('aes-256-gcm', this.key, sealed.subarray(0, 12)).setAAD(
        Buffer.from(traceId),
      );
      plain = Buffer.concat([
        decipher.setAuthTag(sealed.subarray(-16)).update(sealed.subarray(12, -16)),
        decipher.final(),
      ]);
    } catch {
      return undefined;
    }
    let at = plain.indexOf('\n') + 1;
    type Stored = Omit<UndoEntry, 'before'> & { before?: Omit<Snapshot, 'bytes'> & { bytes: number } };
    const { entries, ...rest } = JSON.parse(plain.toString('utf8', 0, at)) as Omit<Undoable, 'entries'> & {
      entries: Stored[];
    };
    const take = (length: number) => plain.subarray(at, (at += length));
    return {
      ...rest,
      entries: entries.map(({ before, ...entry }) => ({
        ...entry,
        before: before && { ...before, bytes: take(before.bytes) },
      })),
    };
  }

  trimIfDue(): void {
    const at = this.clock.now();
    if (this.trimming || (this.sinceTrim.bytes < KEPT.bytes / 4 && Math.abs(at - this.sinceTrim.at) < HOUR))
      return;
    this.sinceTrim = { bytes: 0, at };
    // What cannot be removed now is tried again next time.
    this.trimming = this.trim(at)
      .catch(() => {})
      .finally(() => (this.trimming = undefined));
  }

  async close(): Promise<void> {
    await this.trimming;
  }

  /** Down to three quarters of the cap, since a quarter may be added before the next trim. */
  private async trim(now: number): Promise<void> {
    const files = [];
    for (const name of await readdir(this.folder)) {
      const { size, mtimeMs } = await stat(join(this.folder, name));
      files.push({ name, size, mtimeMs });
    }
    let room = (KEPT.bytes * 3) / 4;
    for (const { name, size, mtimeMs } of files.sort((a, b) => b.mtimeMs - a.mtimeMs)) {
      room -= Math.max(size, SMALLEST_FILE);
      if (room < 0 || now - mtimeMs > KEPT.ms) await rm(join(this.folder, name));
    }
  }
}
