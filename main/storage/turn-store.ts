import type { TurnView } from '../../shared/console/session-page';
import type { Db } from './database';

/** What was said in each session. It is no part of the audit chain, so that it can be erased. */
export class TurnStore {
  constructor(
    private readonly db: Db,
    private readonly onChange: () => void,
  ) {}

  save(sessionId: string, turn: TurnView): void {
    const replace = this.db.prepare('REPLACE INTO turns VALUES (?, ?, ?)');
    this.overwriting(() => replace.run(sessionId, turn.number, JSON.stringify(turn)));
  }

  get(sessionId: string, number: number): TurnView | undefined {
    return this.from(sessionId, number, 1).find((turn) => turn.number === number);
  }

  /** In order, starting with the turn `first`. */
  from(sessionId: string, first: number, limit: number): TurnView[] {
    return this.db
      .prepare<[string, number, number], string>(
        'SELECT record FROM turns WHERE session_id = ? AND number >= ? ORDER BY number LIMIT ?',
      )
      .pluck()
      .all(sessionId, first, limit)
      .map((record) => JSON.parse(record) as TurnView);
  }

  /** The latest sessions that have this text in a prompt, each with the last such prompt. */
  withPrompt(text: string, limit: number): { id: string; prompt: string }[] {
    return this.db
      .prepare<[string, number], { id: string; prompt: string }>(
        `SELECT session_id AS id, record ->> 'prompt' AS prompt, max(rowid) AS latest FROM turns
         WHERE instr(lower(prompt), lower(?)) GROUP BY session_id ORDER BY latest DESC LIMIT ?`,
      )
      .all(text, limit);
  }

  /** The turns that started before this time stay, without their words. */
  eraseWords(before = Infinity): void {
    const erase = this.db.prepare(`UPDATE turns SET record = json_remove(record, '$.prompt', '$.reply')
      WHERE record ->> 'startedAt' < ? AND coalesce(record ->> 'prompt', record ->> 'reply') IS NOT NULL`);
    this.overwriting(() => erase.run(before));
    this.db.pragma('wal_checkpoint(TRUNCATE)');
  }

  /** SQLite would otherwise leave what a write replaces in the file's free space. */
  private overwriting(write: () => unknown): void {
    const before = Number(this.db.pragma('secure_delete', { simple: true }));
    this.db.pragma('secure_delete = 1');
    try {
      write();
    } finally {
      this.db.pragma(`secure_delete = ${before}`);
    }
    this.onChange();
  }
}
