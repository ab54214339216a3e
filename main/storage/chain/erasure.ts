import { setTimeout } from 'node:timers/promises';
import type { ControlEvent, TraceEvent } from '../../../shared/audit';
import { ReinsError } from '../../../shared/errors';
import type { Person, Trace } from '../../../shared/trace';
import { sha256 } from '../../base/digest';
import type { Db } from '../database';
import { recordIn, rowsAfter } from './records';
import type { Signer } from './signer';
import { outlineOf, standInFor } from './stand-in';

/** The records of a trace and of all that it started. */
export interface Doomed {
  /** The ids of those traces, its own first. */
  traces: string[];
  records: { seq: number; digest: string; event: TraceEvent & { at: string } }[];
}

const FLUSHES = { tries: 100, everyMs: 50 };

/** It reads the chain itself, since the index knows only the record with which each trace ended. */
export function findDoomed(db: Db, id: string): Doomed {
  const family: Doomed['records'] = [];
  const tree = treeOf(db, id);
  for (const { seq, record } of rowsAfter(db, 0, { content: false })) {
    const event = record.includes(tree.trace_id) ? recordIn(record) : undefined;
    if (event && 'trace' in event && event.trace.trace_id === tree.trace_id)
      family.push({ seq, digest: sha256(record), event });
  }
  const traces = new Set([tree.id]);
  for (const parent of traces)
    for (const { event } of family) if (event.trace.parent_id === parent) traces.add(event.trace.id);
  const records = family.filter(({ event }) => traces.has(event.trace.id));
  const ended = new Set(records.flatMap(({ event }) => (event.type === 'trace.ended' ? event.trace.id : [])));
  if (ended.size < traces.size)
    throw new ReinsError('INVALID_PARAMS', 'That action has not ended. Stop it or answer it, then erase it.');
  return { traces: [...traces], records };
}

/** Gives the event that tells of an erasure, and the write that must commit with it. */
export function erasureOf({ traces, records: all }: Doomed, signer: Signer, by: Person, now: number) {
  const records = all.filter(({ event }) => !event.trace.erased);
  const erased = { at: new Date(now).toISOString(), reviewer: by.reviewer };
  const event: ControlEvent = {
    type: 'audit.erased',
    summary: `The content of trace ${traces[0]} was erased.`,
    after: { traces, records: records.map(({ seq }) => seq) },
    by,
  };
  function write(db: Db): void {
    // Large content lies in pages of its own, which the usual setting leaves as they are when they are freed.
    db.pragma('secure_delete = ON');
    try {
      const replace = db.prepare('UPDATE events SET record = ?, content = NULL WHERE seq = ?');
      for (const {
        seq,
        digest,
        event: { type, at, trace },
      } of records)
        replace.run(standInFor(seq, { type, trace: outlineOf(trace, erased), at }, digest, signer), seq);
    } finally {
      db.pragma('secure_delete = FAST');
    }
  }
  return { event, write };
}

/** Earlier versions of a page stay in SQLite's log until it is emptied, which has to wait for readers. */
export async function emptyLog(db: Db): Promise<void> {
  // Writers wait while a checkpoint does, so it gives up at once and is tried again.
  const patience = Number(db.pragma('busy_timeout', { simple: true }));
  db.pragma('busy_timeout = 0');
  try {
    for (let tried = 0; tried < FLUSHES.tries; tried++) {
      if (db.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) === 0) return;
      await setTimeout(FLUSHES.everyMs);
    }
  } finally {
    db.pragma(`busy_timeout = ${patience}`);
  }
  throw new ReinsError(
    'OVERLOADED',
    `It is erased, but another program is reading ${db.name}, so a copy is left in that file's log. Close the program and erase again.`,
  );
}

function treeOf(db: Db, id: string): Trace {
  let found: Trace | undefined;
  for (const { record } of rowsAfter(db, 0, { content: false })) {
    const event = record.includes(id) ? recordIn(record) : undefined;
    if (!event || !('trace' in event)) continue;
    if (event.trace.id === id) return event.trace;
    // A root ends after its children.
    if (event.trace.trace_id === id) found = event.trace;
  }
  if (!found) throw new ReinsError('NOT_FOUND', `There is no trace ${id}.`);
  return found;
}
