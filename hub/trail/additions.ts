import { sql } from 'kysely';
import { z } from 'zod';
import type { AuditRecord } from '../../shared/audit';
import type { Trace } from '../../shared/trace';
import type { Db } from '../database/schema';
import type { LinkedRecord } from './batch';
import type { Chain } from './chains';
import { facetsIn, idOf, indexRowOf } from './indexing';
import { monthOf } from './places';
import { briefOf, LONGEST_LISTED, readable, storable, unreadable } from './readable';
import type { FacetRow, IndexRow, SessionRow } from './tables';
import { rememberingTerms } from './terms';

/** Past this many, the oldest is forgotten. If it ends after all, it is listed twice. */
const MOST_OPEN = 1000;
const openSchema = z.array(z.tuple([z.string(), z.number()]));

/** Records that go on the end of a chain, with the two signatures of the last. */
export interface Addition {
  chain: Chain;
  records: LinkedRecord[];
  signature: string;
  countersignature: string;
  repositories?: Record<string, string>;
}

/** All the rows that some additions make, gathered so that each table takes one statement. */
export class Additions {
  /** The events that tell of an erasure, by device. */
  readonly erasures = new Map<string, AuditRecord[]>();
  private readonly records: object[] = [];
  private readonly texts: string[] = [];
  private bytes = 0;
  private readonly index = new Map<number, IndexRow>();
  private readonly superseded: number[] = [];
  private readonly facets: FacetRow[] = [];
  private readonly termOf = rememberingTerms();
  private readonly sessions = new Map<string, SessionRow>();
  private readonly heads: Partial<Chain>[] = [];

  /** It uses the `places` in order, one for each record. */
  constructor(additions: Addition[], places: number[], now: number) {
    for (const addition of additions) this.add(addition, places, now);
  }

  async insert(trx: Db): Promise<void> {
    const rowsOf = (table: string, rows: Iterable<object>) =>
      sql`json_populate_recordset(NULL::${sql.table(table)}, ${JSON.stringify([...rows])}::text::json)`;
    // The records go as one run of bytes, which spares both sides from escaping them.
    const bytes = Buffer.allocUnsafe(this.bytes);
    this.texts.reduce((at, text) => at + bytes.write(text, at), 0);
    await sql`
      WITH records AS (
        INSERT INTO trail_records (month, place, chain, seq, link, digest, signature, countersignature, record, content)
        SELECT month, place, chain, seq, link, digest, signature, countersignature,
          substring(bytes FROM start FOR size), substring(bytes FROM start + size FOR content_size)
        FROM (SELECT ${bytes}::bytea AS bytes) AS all_of_them, json_to_recordset(${JSON.stringify(this.records)}::text::json) AS r (
          month integer, place bigint, chain integer, seq bigint, link text, digest text, signature text,
          countersignature text, start integer, size integer, content_size integer)
      ), indexed AS (
        INSERT INTO trail_index SELECT * FROM ${rowsOf('trail_index', this.index.values())}
      ), facets AS (
        INSERT INTO trail_facets SELECT * FROM ${rowsOf('trail_facets', this.facets)} ON CONFLICT DO NOTHING
      ), sessions AS (
        INSERT INTO trail_sessions AS s SELECT * FROM ${rowsOf('trail_sessions', this.sessions.values())}
        ON CONFLICT (id, device) DO UPDATE SET
          name = coalesce(nullif(excluded.name, ''), s.name), workspace = coalesce(s.workspace, excluded.workspace),
          repository = coalesce(s.repository, excluded.repository), model = coalesce(excluded.model, s.model),
          turns = greatest(s.turns, excluded.turns), actions = s.actions + excluded.actions, denied = s.denied + excluded.denied,
          started_at = least(s.started_at, excluded.started_at),
          last_active_at = greatest(s.last_active_at, excluded.last_active_at), place = excluded.place
      )
      UPDATE trail_chains c SET seq = h.seq, link = h.link, open = h.open, name = h.name, person = h.person
      FROM ${rowsOf('trail_chains', this.heads)} AS h WHERE c.id = h.id AND c.id = any(${this.heads.map(({ id }) => id)})
    `.execute(trx);
    if (this.superseded.length > 0)
      await sql`DELETE FROM trail_index WHERE month = any(${[...new Set(this.superseded.map(monthOf))]}) AND place = any(${this.superseded})`.execute(
        trx,
      );
  }

  private add(addition: Addition, places: number[], now: number) {
    const { chain, records, repositories = {} } = addition;
    const offered = new Set<number>();
    const open = new Map(openSchema.parse(JSON.parse(chain.open)));
    const repositoryAt = new Map(Object.entries(repositories));
    const read = records.map(({ record }) => readable(record));
    const latest = new Map(read.map((event) => [event && 'trace' in event && event.trace.id, event]));

    records.forEach((linked, at) => {
      const place = places[this.records.length] ?? NaN;
      this.keep(chain.id, place, linked, at === records.length - 1 ? addition : undefined);
      const event = read[at] ?? unreadable(linked.seq, now);
      const trace = 'trace' in event ? event.trace : undefined;
      const isOvertaken = trace && event.type !== 'trace.ended' && latest.get(trace.id) !== event;
      if (event.type === 'audit.checkpoint' || isOvertaken) return;

      const repository = trace && repositoryAt.get(trace.workspace ?? trace.scope);
      const row = indexRowOf({ chain, place, seq: linked.seq }, event, repository, this.termOf);
      if (!read[at] || linked.record.length > LONGEST_LISTED) row.brief = briefOf(event);
      this.index.set(place, row);
      if (event.type === 'audit.erased')
        this.erasures.set(chain.device, [...(this.erasures.get(chain.device) ?? []), event]);
      if (!trace) return;

      const id = idOf(trace.id);
      const earlier = open.get(id);
      if (earlier !== undefined) this.superseded.push(earlier);
      if (row.kind === 'open') open.set(id, place);
      else open.delete(id);
      this.offer(chain, row, offered);
      this.tally(chain, row, trace, earlier === undefined);
    });
    const { seq, link } = records.at(-1) ?? chain;
    const { id, name, person } = chain;
    this.heads.push({ id, name, person, seq, link, open: JSON.stringify([...open].slice(-MOST_OPEN)) });
  }

  private keep(chain: number, place: number, linked: LinkedRecord, signed?: Addition): void {
    const { seq, link, digest, record, content } = linked;
    const { signature, countersignature } = signed ?? {};
    const [month, start, size] = [monthOf(place), this.bytes + 1, Buffer.byteLength(record)];
    const content_size = content === undefined ? undefined : Buffer.byteLength(content);
    this.records.push({
      month,
      place,
      chain,
      seq,
      link,
      digest,
      signature,
      countersignature,
      start,
      size,
      content_size,
    });
    this.texts.push(record);
    if (content) this.texts.push(content);
    this.bytes += size + (content_size ?? 0);
  }

  private offer({ device, person }: Chain, row: IndexRow, offered: Set<number>): void {
    for (const [facet, value] of facetsIn(row)) {
      const term = this.termOf(facet, value);
      // Every verdict and status is offered anyway.
      if (facet === 'verdict' || facet === 'status' || offered.has(term)) continue;
      offered.add(term);
      this.facets.push({ month: row.month, device, person, facet, value, term });
    }
  }

  private tally({ device, person }: Chain, row: IndexRow, trace: Trace, isNew: boolean): void {
    const { session: id, at, place } = row;
    if (!id) return;
    const before = this.sessions.get(device + id);
    const [name = ''] = trace.agent_id === undefined ? [] : trace.session.split(' / ');
    this.sessions.set(device + id, {
      device,
      id,
      person,
      place,
      erasures: 0,
      name: storable(name, 200) || (before?.name ?? ''),
      workspace: before?.workspace ?? row.workspace ?? row.scope ?? null,
      repository: before?.repository ?? row.repository ?? null,
      model: trace.model ? storable(trace.model, 200) : (before?.model ?? null),
      turns: Math.max(before?.turns ?? 0, trace.turn ?? 0),
      actions: (before?.actions ?? 0) + Number(isNew),
      denied: (before?.denied ?? 0) + Number(trace.status === 'denied'),
      started_at: Math.min(before?.started_at ?? at, at),
      last_active_at: Math.max(before?.last_active_at ?? at, at),
    });
  }
}
