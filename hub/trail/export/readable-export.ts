import type { ExportChoice } from '../../../shared/console/traces';
import { withoutContent } from '../../../main/storage/chain/intent-content';
import type { About, Entry, Format } from '../../../main/storage/export/formats';
import type { Db } from '../../database/schema';
import { listed, type Listed, recordsAt, type StoredRecord } from '../listing';
import type { Query } from '../query';
import { readable, textIn } from '../readable';
import { detailIn } from '../reading';
import type { Rosters } from '../rosters';
import { everyMatch } from '../search';

const AT_ONCE = 200;

/** What matches, in the order in which it arrived, as JSON Lines, CSV or a report. */
export async function* readableExport(
  db: Db,
  rosters: Rosters,
  query: Query,
  format: Format,
  about: About & ExportChoice,
): AsyncGenerator<string, void> {
  yield format.opening(about);
  let traces = 0;
  for await (const found of everyMatch(db, query)) {
    for (let from = 0; from < found.length; from += AT_ONCE) {
      const rows = await listed(db, rosters, found.slice(from, from + AT_ONCE));
      let at = 0;
      for await (const stored of recordsAt(db, rows, about)) {
        const row = rows[at++];
        if (!row || !stored) continue;
        const entry = entryOf(row, stored, about.content);
        if (entry.type === 'trace') traces++;
        yield format.entry(entry, { ...about, machine: row.source.deviceName, source: row.source });
      }
    }
  }
  yield format.closing(traces);
}

function entryOf({ seq, event: shown }: Listed, stored: StoredRecord, withContent: boolean): Entry {
  // A list has only a brief of a large record, and a notice in place of one that cannot be read.
  const event = readable(textIn(stored.record)) ?? shown;
  if (!('trace' in event)) return { seq, ...event };
  const detail = withContent ? detailIn(stored) : undefined;
  if (!detail) return { seq, type: 'trace', ...withoutContent(event.trace) };
  return { seq, type: 'trace', ...detail.trace, ...(stored.content && { content: detail.content }) };
}
