import { z } from 'zod';
import type { OpenBundle } from '../../../shared/console/traces';
import { ReinsError } from '../../../shared/errors';
import { jsonIn } from '../../../shared/json';
import { TRACE_STATUSES, VERDICTS } from '../../../shared/trace';
import { openStore } from '../database';
import { verifyBundle } from './bundle';

// Anyone can sign a bundle, so what the interface will draw is checked first.
const [text, number] = [z.string(), z.number()];
const time = z.iso.datetime();
const person = z.object({ reviewer: text, os_account: text, channel: text, comment: text.optional() });
const change = z.enum(['created', 'modified', 'deleted']);
const trace = z.object({
  ...{
    id: text,
    trace_id: text,
    started_at: time,
    action: text,
    intent: text,
    summary: text,
    scope: text,
    agent: text,
    session: text,
  },
  ...{
    duration_ms: number,
    waited_ms: number,
    exit_code: number.nullable(),
    session_id: text.optional(),
    workspace: text.optional(),
    code: text.optional(),
    message: text.optional(),
  },
  status: z.enum(TRACE_STATUSES),
  erased: z.object({ at: time, reviewer: text }).optional(),
  verdict: z.object({ effect: z.enum(VERDICTS), by: text, reason: text }).optional(),
  decision: person.extend({ outcome: z.enum(['approved', 'denied']), at: time.optional() }).optional(),
  effects: z
    .object({
      files: z.array(z.object({ path: text, change })),
      note: text.optional(),
      commits: z.array(z.object({ hash: text, subject: text })).optional(),
      left_out: z.array(text).optional(),
    })
    .optional(),
  steps: z.array(z.object({ name: text, at_ms: number, detail: text.optional() })),
});
const recordSchema = z.union([
  z.object({ type: text, at: time, trace }),
  z.object({ type: text, at: time, summary: text, by: person.optional(), trace: z.never().optional() }),
]);
const block = z.union([
  z.object({ kind: z.literal('diff'), path: text, change, patch: text }),
  z.object({ kind: z.literal('facts'), rows: z.array(z.tuple([text, text])) }),
  z.object({ kind: z.literal('code'), label: text, text }),
  z.object({ kind: z.enum(['warning', 'markdown']), text }),
]);
const contentSchema = z
  .object({
    intent: text.optional(),
    preview: z.array(block).optional(),
    output: z.array(block).optional(),
    changes: z.array(block).optional(),
  })
  .nullable();

/** Verifies a bundle into a store of its own in `folder`, which can then be read like any other. */
export async function unpackBundle(file: string, folder: string): Promise<OpenBundle['verification']> {
  const db = openStore(folder);
  try {
    const insert = db.prepare('INSERT INTO events VALUES (?, ?, ?, ?)');
    const open = db.prepare('REPLACE INTO open_traces (id, seq) VALUES (?, ?)');
    const close = db.prepare('DELETE FROM open_traces WHERE id = ?');
    db.exec('BEGIN');
    const verification = await verifyBundle(file, ({ seq, link, record, content }) => {
      const event = recordSchema.safeParse(jsonIn(record)).data;
      if (!event || !contentSchema.safeParse(jsonIn(content ?? 'null')).success)
        throw new ReinsError('INVALID_PARAMS', `Record ${seq} of the bundle is not one that Reins writes.`);
      if (event.trace && event.type === 'trace.ended') close.run(event.trace.id);
      else if (event.trace) open.run(event.trace.id, seq);
      insert.run(seq, link, record, content);
    });
    if (verification.fault)
      throw new ReinsError('INVALID_PARAMS', `The bundle does not verify. ${verification.fault.message}`);
    db.exec('COMMIT');
    return verification;
  } finally {
    db.close();
  }
}
