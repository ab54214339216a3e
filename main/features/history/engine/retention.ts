import { storeBytes } from '../../../storage/chain/pruning';
import type { Db } from '../../../storage/database';
import { HELD } from './bounds';

/** Drops what is too old, and then the oldest of the rest until the store is well within its cap. */
export function trim(db: Db, now: number, mostBytes = (HELD.storeBytes * 3) / 4): void {
  dropBefore(db, now - HELD.ms);
  // A workspace's snapshot that is in use now would only be taken again.
  const times = db
    .prepare<[number], number>(
      `SELECT at FROM (SELECT at FROM actions WHERE state = 'kept' UNION SELECT used_at FROM trees) WHERE at < ? ORDER BY at`,
    )
    .pluck()
    .all(now);
  while (storeBytes(db) > mostBytes && times.length > 0)
    dropBefore(db, (times.splice(0, Math.ceil(times.length / 4)).at(-1) ?? 0) + 1);
}

/** Whether an action was left open, or anything is too old to keep. */
export function needsTidying(db: Db, now: number): boolean {
  const any = db.prepare(`
    SELECT 1 FROM actions WHERE state = 'open' UNION ALL SELECT 1 FROM actions WHERE state = 'kept' AND at < @time
    UNION ALL SELECT 1 FROM changes WHERE trace IS NULL AND at < @time UNION ALL SELECT 1 FROM trees WHERE used_at < @time`);
  return any.get({ time: now - HELD.ms }) !== undefined;
}

/** The trail has been pruned up to this time, so nothing may be left of its actions. */
export function forgetBefore(db: Db, time: number): void {
  db.prepare("DELETE FROM actions WHERE state != 'open' AND at <= ?").run(time);
  sweep(db);
}

export function forgetTraces(db: Db, traces: string[]): void {
  const among = 'trace IN (SELECT value FROM json_each(?))';
  drop(db, among, JSON.stringify(traces));
  db.prepare(
    `UPDATE actions SET record = json_remove(json_set(record, '$.paths', json('[]')), '$.plan') WHERE state = 'dropped' AND ${among}`,
  ).run(JSON.stringify(traces));
  sweep(db);
}

function dropBefore(db: Db, time: number): void {
  drop(db, 'at < ?', time);
  db.prepare('DELETE FROM changes WHERE trace IS NULL AND at < ?').run(time);
  // An action that is open will be compared with its workspace's snapshot, however old that is.
  db.prepare(
    `DELETE FROM trees WHERE used_at < ? AND name ->> 0 NOT IN
       (SELECT record ->> '$.workspace.root' FROM actions WHERE state = 'open')`,
  ).run(time);
  sweep(db);
}

/** An action's row stays, so that its session can say that something is missing. */
function drop(db: Db, where: string, value: string | number): void {
  db.prepare(
    `DELETE FROM changes WHERE trace IN (SELECT trace FROM actions WHERE state = 'kept' AND ${where})`,
  ).run(value);
  db.prepare(`UPDATE actions SET state = 'dropped' WHERE state = 'kept' AND ${where}`).run(value);
}

/** Removes the content that nothing refers to. */
function sweep(db: Db): void {
  db.exec(`
    CREATE TEMP TABLE used (id TEXT PRIMARY KEY) WITHOUT ROWID;
    INSERT OR IGNORE INTO used SELECT content FROM known
      UNION ALL SELECT content_before FROM changes UNION ALL SELECT content_after FROM changes;
    DELETE FROM parts WHERE content NOT IN used;
    INSERT OR IGNORE INTO used SELECT chunk FROM parts;
    DELETE FROM chunks WHERE id IN (SELECT id FROM chunks EXCEPT SELECT id FROM used);
    DROP TABLE used;
    PRAGMA incremental_vacuum;
  `);
}
