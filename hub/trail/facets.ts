import { sql } from 'kysely';
import type { TraceFacets } from '../../shared/console/traces';
import { TRACE_STATUSES, VERDICTS } from '../../shared/trace';
import type { Db } from '../database/schema';
import type { Rosters } from './rosters';
import { type Reader, readsEverything } from './query';
import { HUB } from './tables';

const MOST_OFFERED = 2000;

/** The values that this person can filter by. Where there are too many, those that the most devices share are offered. */
export async function facetsFor(db: Db, rosters: Rosters, reader: Reader): Promise<TraceFacets> {
  await rosters.catchUp();
  const theirs = readsEverything(reader) ? sql`true` : sql`person = ${reader.id}`;
  const { rows: values } = await sql<{ facet: string; value: string }>`
    SELECT facet, value FROM (
      SELECT facet, value, row_number() OVER (PARTITION BY facet ORDER BY count(*) DESC) AS rank
      FROM trail_facets WHERE ${theirs} GROUP BY facet, value
    ) ranked WHERE rank <= ${MOST_OFFERED}`.execute(db);
  const { rows: devices } = await sql<{ device: string; name: string; person: string }>`
    SELECT DISTINCT ON (device) device, name, person FROM trail_chains WHERE ${theirs}
    ORDER BY device, id DESC`.execute(db);

  const valuesOf = (name: string) =>
    values.flatMap(({ facet, value }) => (facet === name ? value : [])).sort();
  const byLabel = (options: { value: string; label: string }[]) =>
    options.sort((a, b) => a.label.localeCompare(b.label));
  const people = new Set(devices.flatMap(({ device, person }) => (device === HUB ? [] : person)));
  return {
    agent: valuesOf('agent'),
    scope: valuesOf('scope'),
    authority: valuesOf('authority'),
    reviewer: valuesOf('reviewer'),
    verdict: [...VERDICTS],
    status: [...TRACE_STATUSES],
    team: {
      person: byLabel([...people].map((value) => ({ value, label: rosters.nameOf(value) }))),
      device: byLabel(
        devices.map(({ device, name, person }) => ({
          value: device,
          label: device === HUB ? name : `${name} (${rosters.nameOf(person)})`,
        })),
      ),
      repository: valuesOf('repository').map((value) => ({ value, label: value })),
    },
  };
}
