// This spells out the formats of 0.1.0 and imports nothing from main/, so that it cannot drift along with the code.

import { createCipheriv, createDecipheriv, createHash, hkdfSync, randomBytes } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import Database from 'better-sqlite3';
import { readText, tempFolder } from './folders.ts';

const FIXTURE = join(import.meta.dirname, '..', 'fixtures', 'store-1');

export const BUNDLE = join(FIXTURE, 'bundle.jsonl');
export const WRITTEN = JSON.parse(readText(FIXTURE, 'written.json'));

/** A copy of the released data folder, which trusts a fresh copy of its workspace. */
export function releasedStore() {
  const [dataDir, workspace] = [copyOf('data', 0o600), copyOf('project', 0o644)];
  const db = new Database(join(dataDir, 'reins.db'));
  const stored = (key: string) =>
    JSON.parse(db.prepare('SELECT value FROM state WHERE key GLOB ?').pluck().get(key));

  const old = stored('workspace/*');
  const { ino, birthtimeNs } = statSync(workspace, { bigint: true });
  const repoint = (json: string) =>
    json
      .replaceAll(old.identity, `${ino}:${birthtimeNs}`)
      .replaceAll(old.root, JSON.stringify(workspace).slice(1, -1));

  // A note's id is a digest of its workspace and its name.
  const note = stored('note/*');
  const noteId = createHash('sha256').update(`${workspace}\0${note.name}`).digest('hex');
  db.function('repoint', (text: string) => repoint(text).replaceAll(note.id, noteId));
  db.exec('UPDATE state SET key = repoint(key), value = repoint(value)');

  const rootKey = readText(dataDir, `keys/${stored('key-home').storeId}.root-key`);
  db.close();
  const undoKey = Buffer.from(hkdfSync('sha256', rootKey, '', 'undo', 32));
  for (const traceId of readdirSync(join(dataDir, 'undo'))) {
    const file = join(dataDir, 'undo', traceId);
    writeFileSync(file, withHeader(readFileSync(file), undoKey, traceId, repoint));
    // Undo files are pruned by their age.
    utimesSync(file, new Date(WRITTEN.at), new Date(WRITTEN.at));
  }
  return { dataDir, workspace };
}

/** Git does not keep the modes, and undo compares them. */
function copyOf(name: string, mode: number): string {
  const source = join(FIXTURE, name);
  const paths = readdirSync(source, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(source, join(entry.parentPath, entry.name)));
  const copy = tempFolder(Object.fromEntries(paths.map((path) => [path, readFileSync(join(source, path))])));
  for (const path of paths) chmodSync(join(copy, path), mode);
  return copy;
}

/** An undo file is a nonce, the ciphertext and a tag. Inside are a line of JSON and then the files' earlier bytes. */
function withHeader(sealed: Buffer, key: Buffer, traceId: string, edit: (header: string) => string): Buffer {
  const decipher = createDecipheriv('aes-256-gcm', key, sealed.subarray(0, 12))
    .setAAD(Buffer.from(traceId))
    .setAuthTag(sealed.subarray(-16));
  const plain = Buffer.concat([decipher.update(sealed.subarray(12, -16)), decipher.final()]);
  const end = plain.indexOf('\n');

  const nonce = randomBytes(12);
  const cipher = createCipheriv('aes-256-gcm', key, nonce).setAAD(Buffer.from(traceId));
  return Buffer.concat([
    nonce,
    cipher.update(edit(plain.toString('utf8', 0, end))),
    cipher.update(plain.subarray(end)),
    cipher.final(),
    cipher.getAuthTag(),
  ]);
}
