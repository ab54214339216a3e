import type { OpenBundle } from '../../../shared/console/traces';
import { ReinsError } from '../../../shared/errors';
import { jsonIn } from '../../../shared/json';
import { contentSchema, recordSchema } from '../chain/record-schema';
import { openStore } from '../database';
import { VERSIONS } from './bundle-lines';
import { verifyBundle } from './verify-bundle';

/** Verifies a bundle into a store of its own in `folder`, which can then be read like any other. */
export async function unpackBundle(file: string, folder: string): Promise<OpenBundle['verification']> {
  const db = openStore(folder);
  try {
    const insert = db.prepare('INSERT INTO events VALUES (?, ?, ?, ?)');
    const open = db.prepare('REPLACE INTO open_traces (id, seq) VALUES (?, ?)');
    const close = db.prepare('DELETE FROM open_traces WHERE id = ?');
    db.exec('BEGIN');
    const verification = await verifyBundle(file, ({ seq, link, record, content }, version) => {
      if (version === VERSIONS.team) {
        throw new ReinsError(
          'UNSUPPORTED',
          "This is a team's bundle, with the chains of many devices. Check it with `reins audit verify`, and read its traces on the hub.",
        );
      }
      const event = recordSchema.safeParse(jsonIn(record)).data;
      if (!event || !contentSchema.safeParse(jsonIn(content ?? '{}')).success)
        throw new ReinsError('INVALID_PARAMS', `Record ${seq} of the bundle is not one that Reins writes.`);
      if ('trace' in event && event.type === 'trace.ended') close.run(event.trace.id);
      else if ('trace' in event) open.run(event.trace.id, seq);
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
