// A large trail, made inside PostgreSQL from a few real records. Its rows have the shape and the terms that the hub
// gives them. Its links and signatures are not real, so it can be searched and not exported.
import pg from 'pg';
import { facetsIn, indexRowOf } from '../../../hub/trail/indexing.ts';
import { monthAt, PLACES_IN_A_MONTH, startOfMonth } from '../../../hub/trail/places.ts';
import { PARTITIONED } from '../../../hub/trail/tables.ts';
import { BLOCK_SIZES, blockOf, runsIn, termOf, termsOfPosition } from '../../../hub/trail/terms.ts';
import { sha256 } from '../../../main/base/digest.ts';
import { DAY } from '../../../shared/limits.ts';
import { pathOf, realRecords } from './real-records.ts';

export const DEVICES = 1000;
export const personOf = (device: number) => sha256(`person ${device % 500}`).slice(0, 32);
export const deviceId = (device: number) => sha256(`device ${device}`);
export const reviewerId = (n: number) => sha256(`reviewer ${n}`).slice(0, 32);
const MONTHS = 3;
const VARIANTS = 2000;
/** Each device has three agents. In the first tenth of the time, they were others. */
const CONTEXTS = 3 * DEVICES;
const NEEDLE = { path: 'src/罕见/needle.ts', round: 1001 };

function contextOf(n: number) {
  const [device, which] = [n % DEVICES, Math.floor(n / DEVICES)];
  const agent = n === 0 ? 'rare' : (['claude-code', 'codex', 'cursor'][which] ?? 'retired');
  const project = agent === 'cursor' ? 'web' : `service-${(device * 7 + which) % 200}`;
  const columns = { agent, scope: `/home/dev${device}/${project}`, repository: `github.com/acme/${project}` };
  const [id, person] = [deviceId(device), personOf(device)];
  const terms = [['device', id], ['person', person], ...Object.entries(columns)].map((pair) =>
    termOf(...pair),
  );
  // One device in a hundred has a clock that is a year behind.
  return {
    n,
    chain: device + 1,
    device: id,
    person,
    ...columns,
    terms,
    skew: device % 100 === 7 ? -365 * DAY : 0,
  };
}

/** A record as a format for PostgreSQL, with the columns and terms that do not depend on who made it, and when. */
function variantOf(template: string, slot: number, n: number) {
  const event = JSON.parse(template.replaceAll('PATH', n === VARIANTS ? NEEDLE.path : pathOf(n * 16 + slot)));
  const { trace } = event;
  if (slot === 0 && n % 10 === 0) {
    const record = JSON.stringify({ type: 'app.started', summary: 'Reins started.', at: '%1$s' });
    return { slot, n, record, kind: 'event', terms: [termOf('kind', 'event')] };
  }
  if (!trace) return { slot, n, record: template };
  trace.duration_ms = ((n * 37) % 2000) / 100;
  if ((n + slot) % 50 === 0)
    Object.assign(trace, { status: 'denied', verdict: { ...trace.verdict, effect: 'deny' } });
  const reviewer = (n + slot) % 50 === 1 ? (n >> 6) % 20 : undefined;
  if (reviewer !== undefined) {
    const decision = {
      outcome: 'approved',
      reviewer: `Reviewer ${reviewer}`,
      os_account: '',
      channel: 'hub',
    };
    Object.assign(trace, { waited_ms: n * 10, verdict: { ...trace.verdict, effect: 'ask' }, decision });
  }
  const row = indexRowOf({ chain: { id: 0, device: '', person: '' }, place: 0, seq: 0 }, event);
  const deciders = reviewer === undefined ? undefined : [reviewerId(reviewer)];
  const named = facetsIn({ ...row, agent: '', scope: '', workspace: '' }).map((pair) => termOf(...pair));
  const terms = [
    ...new Set([...named, ...(deciders ?? []).map((id) => termOf('decider', id)), ...runsIn(row.words)]),
  ];
  const [at, id, trace_id, session_id, agent, scope] = [1, 2, 3, 4, 5, 6].map((place) => `%${place}$s`);
  const escaped = JSON.parse(JSON.stringify(event).replaceAll('%', '%%'));
  const record = JSON.stringify({
    ...escaped,
    at,
    trace: { ...escaped.trace, started_at: at, id, trace_id, session_id, agent, scope, workspace: scope },
  });
  return { ...row, slot, n, record, deciders, terms, kind: row.kind === 'ended' ? 'ended' : undefined };
}

/** Fills the empty tables of a hub with the records of the three months before this one. */
export async function fillStore(database: string, records: number): Promise<void> {
  const templates = await realRecords();
  const client = new pg.Client(database);
  await client.connect();
  const run = (text: string, ...values) => client.query(text, values.length > 0 ? values : undefined);
  const load = (table: string, columns: string, rows) =>
    run(
      `CREATE TEMP TABLE ${table} AS SELECT * FROM json_to_recordset($1) AS t (${columns})`,
      JSON.stringify(rows),
    );
  await run(
    "SET temp_buffers = '256MB'; SET work_mem = '256MB'; SET maintenance_work_mem = '1GB'; SET jit = off",
  );
  await load(
    'variants',
    `slot int, n int, record text, kind text, deciders text[], authority text, verdict text, status text,
     reviewers text[], waited float, bucket int, words text, terms int[]`,
    templates.flatMap((template, slot) =>
      Array.from({ length: VARIANTS + 1 }, (_, n) => variantOf(template, slot, n)),
    ),
  );
  await load(
    'contexts',
    'n int, chain int, device text, person text, agent text, scope text, repository text, terms int[], skew bigint',
    Array.from({ length: CONTEXTS + DEVICES }, (_, n) => contextOf(n)),
  );
  await run(`ANALYZE variants, contexts;
    CREATE FUNCTION pg_temp.id_term(id text) RETURNS int IMMUTABLE LANGUAGE sql
      RETURN ('x' || encode(substr(sha256(('id:' || id)::bytea), 1, 4), 'hex'))::bit(32)::int | (1 << 31);
    INSERT INTO trail_chains (id, device, key, name, person, after_seq, after_link, start_signature, seq, link)
      OVERRIDING SYSTEM VALUE
      SELECT chain, device, device, 'Laptop ' || n, person, 0, device, '', ${Math.round(records / DEVICES)}, device
      FROM contexts WHERE n < ${DEVICES};
    ALTER TABLE trail_chains ALTER id RESTART ${DEVICES + 1}`);

  const inMonth = Math.ceil(records / MONTHS);
  for (let index = 0; index < MONTHS; index++) {
    const month = monthAt(Date.now()) - MONTHS + index;
    const [start, end] = [startOfMonth(month), startOfMonth(month + 1)];
    // A round is one pass through the real records, and a device sends two rounds at a time.
    const rows = `(
      SELECT r.*, c.chain, c.person, c.agent, c.scope, c.repository, c.terms AS context_terms, r.arrived + c.skew AS at,
        substr(r.tree, 17) AS id, md5(c.n || '-' || r.arrived / ${7 * DAY}) AS session
      FROM (
        SELECT offs, seq, md5(seq::text) AS tree, ${start} + (offs * ${(end - start) / inMonth})::bigint AS arrived,
          seq % ${templates.length} AS slot,
          CASE WHEN round = ${NEEDLE.round} THEN ${VARIANTS} ELSE abs(hashint8(round)::bigint) % ${VARIANTS} END AS variant,
          CASE WHEN round = ${NEEDLE.round} THEN 0
            WHEN seq < ${Math.round(records / 10)} THEN ${CONTEXTS} + abs(hashint8(-round / 2)::bigint) % ${DEVICES}
            ELSE 1 + abs(hashint8(-round / 2)::bigint) % ${CONTEXTS - 1} END AS context
        FROM generate_series(1::bigint, ${inMonth}) AS offs, LATERAL (SELECT ${index * inMonth} + offs AS seq) s,
          LATERAL (SELECT seq / ${templates.length} AS round) rounds OFFSET 0
      ) r JOIN contexts c ON c.n = r.context OFFSET 0
    ) r JOIN variants v ON (v.slot, v.n) = (r.slot, r.variant)`;
    const [place, offsets] = [`${month * PLACES_IN_A_MONTH} + offs`, termsOfPosition(0, 0)];
    const position = offsets.map((first, level) =>
      level < BLOCK_SIZES.length
        ? `${blockOf(0, level).term} + offs / ${BLOCK_SIZES[level]}`
        : `${first} + (at >> ${21 + 3 * (level - BLOCK_SIZES.length)})`,
    );
    const began = performance.now();
    await run(`BEGIN; SET LOCAL enable_mergejoin = off; SET LOCAL enable_nestloop = off;
      ${PARTITIONED.map((table) => `CREATE TABLE ${table}_${month} (LIKE ${table}, CHECK (month = ${month}));`).join('')}
      ALTER TABLE trail_index_${month} ALTER terms SET STATISTICS 0;
      INSERT INTO trail_records_${month} (month, chain, place, seq, link, record)
        SELECT ${month}, chain, ${place}, seq, tree || tree, convert_to(format(record,
          to_char(to_timestamp(at / 1000.0::float) AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'), id, tree, session, agent, scope), 'UTF8')
        FROM ${rows};
      INSERT INTO trail_index_${month} (month, chain, place, seq, at, waited, bucket, kind, person, deciders, id, tree,
          session, agent, scope, workspace, repository, authority, verdict, status, reviewers, words, terms)
        SELECT ${month}, chain, ${place}, seq, at, waited, bucket, kind, person, deciders, id, tree,
          session, agent, scope, scope, repository, authority, verdict, status, reviewers, words,
          ARRAY[${position.join(', ')}, pg_temp.id_term(id), pg_temp.id_term(tree), pg_temp.id_term(session)]::int[] || context_terms || v.terms
        FROM ${rows} WHERE kind IS NOT NULL;
      INSERT INTO trail_facets_${month}
        SELECT DISTINCT ON (device, term) ${month}, pg_temp.id_term(facet || value) AS term, device, person, facet, value FROM contexts c,
          LATERAL (VALUES ('agent', agent), ('scope', scope), ('repository', repository)
            UNION ALL SELECT 'authority', unnest((SELECT array_agg(DISTINCT authority) FROM variants WHERE kind = 'ended'))
            UNION ALL SELECT 'reviewer', 'Reviewer ' || generate_series(0, 19)) AS f (facet, value);
      ${PARTITIONED.map((table) => `ALTER TABLE ${table} ATTACH PARTITION ${table}_${month} FOR VALUES IN (${month});`).join('')}
      INSERT INTO trail_months VALUES (${month});
      COMMIT`);
    console.log(
      `        Month ${index + 1} of ${MONTHS} took ${Math.round((performance.now() - began) / 1000)} s to make.`,
    );
  }
  await run(`INSERT INTO trail_sessions
    SELECT c.device, session, min(i.person), min(agent), min(scope), min(repository), NULL, 0, 0, count(*),
      count(*) FILTER (WHERE status = 'denied'), min(at), max(at), max(place)
    FROM trail_index i JOIN trail_chains c ON c.id = chain WHERE kind = 'ended' GROUP BY 1, 2`);
  await run('VACUUM ANALYZE');
  await run('CHECKPOINT');
  await client.end();
}
