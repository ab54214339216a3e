import { existsSync } from 'node:fs';
import type { Work } from '../../../shared/console/history';
import type { Db } from '../../storage/database';
import { historyFile, openHistory, readHistory } from './engine/database';
import { Journal } from './engine/journal';
import { HistoryReader } from './engine/reader';
import { forgetTraces } from './engine/retention';
import { select } from './engine/selection';

// The command line reads history itself, so that it works whether or not Reins is running.

/** The changes of some work as one patch, not yet masked. Undefined if none is kept. */
export function patchIn(dataFolder: string, key: Buffer, work: Work) {
  return reading(dataFolder, (db) => new HistoryReader(db, key).patch(work));
}

/** The traces that have taken changes of this one back. */
export function undoersIn(dataFolder: string, trace: string): string[] {
  const undone = reading(dataFolder, (db) => select({ trace }, new Journal(db))?.undone);
  return [...new Set(undone?.map(({ by }) => by))];
}

export function forgetIn(dataFolder: string, traces: string[]): void {
  if (!existsSync(historyFile(dataFolder))) return;
  const db = openHistory(dataFolder);
  try {
    db.transaction(() => forgetTraces(db, traces)).immediate();
    db.pragma('wal_checkpoint(TRUNCATE)');
  } finally {
    db.close();
  }
}

function reading<T>(dataFolder: string, read: (db: Db) => T): T | undefined {
  if (!existsSync(historyFile(dataFolder))) return undefined;
  const db = readHistory(dataFolder);
  try {
    return db.transaction(() => read(db))();
  } finally {
    db.close();
  }
}
