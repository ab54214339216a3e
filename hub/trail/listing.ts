import { sql } from 'kysely';
import type { AuditRecord, BranchCause } from '../../shared/audit';
import { MiB } from '../../shared/limits';
import type { ListedTrace, Source } from '../../shared/trace-key';
import type { Db } from '../database/schema';
import type { Rosters } from './rosters';
import { PLACES_IN_A_MONTH } from './places';
import { readable, textIn } from './readable';
import type { Found } from './search';
import type { RecordRow } from './tables';

const AT_ONCE = { records: 1000, bytes: 4 * MiB };

export interface Listed extends Found {
  event: AuditRecord;
  source: Source;
}

interface ListedRow extends Found {
  brief: string | null;
  record: Uint8Array | null;
  person: string;
  repository: string | null;
  device: string;
  name: string;
  cause: BranchCause | null;
}

/** The index finds records; what is shown comes from the chain. A row that has gone meanwhile is left out. */
export async function listed(db: Db, rosters: Rosters, found: Found[]): Promise<Listed[]> {
  const all: Listed[] = [];
  await rosters.catchUp();
  for (let from = 0; from < found.length; from += AT_ONCE.records) {
    const places = found.slice(from, from + AT_ONCE.records).map(({ place }) => place);
    const { rows } = await sql<ListedRow>`
      SELECT i.place, i.chain, i.seq, i.brief, i.person, i.repository, c.device, c.name, c.cause,
        CASE WHEN i.brief IS NULL THEN
          (SELECT record FROM trail_records r WHERE (r.month, r.chain, r.seq) = (i.month, i.chain, i.seq))
        END AS record
      FROM unnest(${places}::bigint[]) WITH ORDINALITY AS wanted (place, n), LATERAL (
        SELECT month, place, chain, seq, brief, person, repository FROM trail_index
        WHERE month = (wanted.place / ${PLACES_IN_A_MONTH})::integer AND place = wanted.place OFFSET 0
      ) i JOIN trail_chains c ON c.id = i.chain ORDER BY n`.execute(db);
    for (const { place, chain, seq, brief, record, person, repository, device, name, cause } of rows) {
      const event = readable(record ? textIn(record) : (brief ?? ''));
      const source: Source = {
        ...{ device, deviceName: name, person: rosters.nameOf(person), chain },
        ...{ cause: cause ?? undefined, repository: repository ?? undefined },
      };
      if (event) all.push({ place, chain, seq, event, source });
    }
  }
  return all;
}

export const traceIn = ({ event, source }: Listed): ListedTrace[] =>
  'trace' in event ? [{ ...event.trace, source }] : [];

export type StoredRecord = Omit<RecordRow, 'month' | 'place'>;

/** Whole records, in the order asked, and only a few megabytes of them at a time. One that is not there is undefined. */
export async function* recordsAt(
  db: Db,
  keys: Pick<Found, 'chain' | 'seq'>[],
  { content = true } = {},
): AsyncGenerator<StoredRecord | undefined, undefined> {
  const contentColumn = content ? sql`content` : sql`NULL::bytea AS content`;
  for (let from = 0; from < keys.length;) {
    const some = keys.slice(from, from + AT_ONCE.records);
    const { rows } = await sql<StoredRecord | { record: null }>`
      SELECT * FROM (
        SELECT r.*, n, sum(coalesce(length(record), 0) + coalesce(length(content), 0))
          OVER (ORDER BY n ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
        FROM unnest(${some.map(({ chain }) => chain)}::integer[], ${some.map(({ seq }) => seq)}::bigint[])
          WITH ORDINALITY AS wanted (chain, seq, n)
        LEFT JOIN LATERAL (
          SELECT chain, seq, link, record, digest, signature, countersignature, ${contentColumn}
          FROM trail_records WHERE chain = wanted.chain AND seq = wanted.seq LIMIT 1
        ) r ON true
      ) measured WHERE coalesce(bytes_before, 0) < ${AT_ONCE.bytes} ORDER BY n`.execute(db);
    for (const row of rows) yield row.record === null ? undefined : row;
    from += rows.length;
  }
}
