// SQLite writes a value in one go, and tens of megabytes would hold the gate's thread. So large content is written
// piece by piece before its event, whose row then holds only the pieces' key. Triggers remove them with that row's content.

import { MiB } from '../../../shared/limits';
import { job } from '../../base/aside';
import { randomId, sha256 } from '../../base/digest';
import { nextTurn } from '../../base/steps';
import type { Db } from '../database';

/** No JSON starts like this. */
const KEY_PREFIX = 'pieces:';
const PIECE = MiB;

export const isKeyOfPieces = (content: string | null) => content?.startsWith(KEY_PREFIX) === true;

export const JSON_IN_PIECES = job('JSON in pieces', (value: unknown) => {
  const json = JSON.stringify(value);
  const pieces: string[] = [];
  for (let at = 0; at < json.length;) {
    const splitsCharacter = (json.codePointAt(at + PIECE - 1) ?? 0) > 0xffff;
    pieces.push(json.slice(at, (at += splitsCharacter ? PIECE - 1 : PIECE)));
  }
  return { pieces, digest: sha256(json) };
});

/** SQL for the content of a row of `events`, or for its start. A store of an earlier format is read as it is. */
export function contentColumn(db: Db, part: 'whole' | 'start' = 'whole'): string {
  if (!db.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'content_pieces'").get()) return 'content';
  const pieces =
    part === 'whole'
      ? "SELECT group_concat(text, '' ORDER BY number) FROM content_pieces WHERE key = content"
      : 'SELECT text FROM content_pieces WHERE key = content AND number = 0';
  // If its pieces are missing, the key stands in for them, and so verifying finds that the content is wrong.
  return `iif(content GLOB '${KEY_PREFIX}*', coalesce((${pieces}), content), content)`;
}

/** Gives their key. They are on the disk once the event that claims them is. */
export async function writePieces(db: Db, pieces: string[]): Promise<string> {
  const key = KEY_PREFIX + randomId();
  db.prepare('INSERT INTO unclaimed_content VALUES (?)').run(key);
  const insert = db.prepare('INSERT INTO content_pieces VALUES (?, ?, ?)');
  for (const [number, text] of pieces.entries()) {
    await nextTurn();
    insert.run(key, number, text);
  }
  await nextTurn();
  return key;
}

/** Inside the transaction that appends their event. */
export function claimPieces(db: Db, key: string | null): void {
  db.prepare('DELETE FROM unclaimed_content WHERE key = ?').run(key);
}

/** At the start: overwrites what a crash left without an event, where no erasure would find it. */
export function dropUnclaimedPieces(db: Db): void {
  if (!db.prepare('SELECT 1 FROM unclaimed_content').get()) return;
  db.pragma('secure_delete = ON');
  try {
    db.exec('DELETE FROM content_pieces WHERE key IN unclaimed_content; DELETE FROM unclaimed_content');
  } finally {
    db.pragma('secure_delete = FAST');
  }
}
