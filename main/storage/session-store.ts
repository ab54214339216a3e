import type { Via } from '../../shared/console/sessions';
import type { Mode } from '../../shared/modes';
import type { Db } from './database';

export interface SessionRecord {
  id: string;
  agentId: string;
  agentName: string;
  /** Counts the sessions of all agents with this name. */
  number: number;
  /** The root of its agent's workspace. */
  workspace?: string;
  via: Via[];
  /** An `ended` session goes on if its client comes back. A `stopped` one was ended by a person, and does not. */
  state: 'open' | 'ended' | 'stopped';
  /** A mode that it was given itself. Without one, it follows its agent's. */
  ownMode?: Mode;
  /** The client has named the conversation that it belongs to. */
  hasConversation: boolean;
  /** It has made a call or been given a prompt. */
  hasCalled: boolean;
  /** The number of its latest turn, and the model that its client last named. */
  turn?: number;
  model?: string;
  /** What its client waits for from the user. The next call or prompt ends that. */
  waiting?: { for: 'prompt' | 'answer'; message?: string };
  startedAt: number;
  lastActiveAt: number;
  endedAt?: number;
}

/** Every session that there has been, and the keys by which clients come back to them. */
export class SessionStore {
  private readonly upsert;
  private readonly byKey;

  constructor(private readonly db: Db) {
    this.upsert = db.prepare(`
      INSERT INTO sessions VALUES (@id, @agentId, @agentName, @number, @state, @lastActiveAt, @record)
      ON CONFLICT (id) DO UPDATE SET state = @state, active_at = @lastActiveAt, record = @record`);
    this.byKey = db.prepare<[string], string>('SELECT session_id FROM session_keys WHERE key = ?').pluck();
  }

  save(record: SessionRecord): void {
    this.upsert.run({ ...record, record: JSON.stringify(record) });
  }

  link(key: string, id: string): void {
    this.db.prepare('REPLACE INTO session_keys VALUES (?, ?)').run(key, id);
  }

  unlink(key: string): void {
    this.db.prepare('DELETE FROM session_keys WHERE key = ?').run(key);
  }

  idOf(key: string): string | undefined {
    return this.byKey.get(key);
  }

  nextNumber(agentName: string): number {
    const highest = this.db.prepare<[string], number | null>(
      'SELECT max(number) FROM sessions WHERE agent_name = ?',
    );
    return (highest.pluck().get(agentName) ?? 0) + 1;
  }

  get(id: string): SessionRecord | undefined {
    return this.select('WHERE id = ?', id)[0];
  }

  open(): SessionRecord[] {
    return this.select("WHERE state = 'open' ORDER BY rowid");
  }

  stopped(agentId: string, limit: number): SessionRecord[] {
    return this.select(
      "WHERE state = 'stopped' AND agent_id = ? ORDER BY active_at DESC LIMIT ?",
      agentId,
      limit,
    );
  }

  /** Those that have made a call, most recently active first. */
  recent(limit: number): SessionRecord[] {
    return this.select("WHERE record ->> 'hasCalled' ORDER BY active_at DESC LIMIT ?", limit);
  }

  /** Like `recent`, with this text in their name or folder. */
  named(text: string, limit: number): SessionRecord[] {
    const searched = "agent_name || ' #' || number || ' ' || ifnull(record ->> 'workspace', '')";
    return this.select(
      `WHERE record ->> 'hasCalled' AND instr(lower(${searched}), lower(?)) ORDER BY active_at DESC LIMIT ?`,
      text,
      limit,
    );
  }

  /** A stopped session is kept, or its client could start afresh. */
  pruneEndedBefore(time: number): void {
    this.db.prepare("DELETE FROM sessions WHERE state = 'ended' AND active_at < ?").run(time);
  }

  private select(clause: string, ...values: (string | number)[]): SessionRecord[] {
    return this.db
      .prepare<unknown[], string>(`SELECT record FROM sessions ${clause}`)
      .pluck()
      .all(...values)
      .map((record) => JSON.parse(record) as SessionRecord);
  }
}
