import { type Selectable, sql } from 'kysely';
import type { Output, ParsedInput } from '../../shared/console/contract';
import { DEVICES_A_PAGE, type ListedDevice } from '../../shared/console/hub/devices';
import { jsonIn } from '../../shared/json';
import type { Teammate } from '../../shared/team/roster';
import { type Team, teammate } from '../../shared/team/team';
import { reportSchema } from '../../shared/team/wire';
import type { Tables } from '../database/schema';
import type { Needs } from '../services';

export interface DeviceAlert {
  id: number;
  device: string;
  message: string;
  at: number;
}

/** One page of the devices that this person may see. `alerts` are all that stand. */
export async function listDevices(
  { db, teamLog: { team } }: Needs<'db' | 'teamLog'>,
  { view, text, page }: ParsedInput<'devices'>,
  person: Teammate,
  alerts: DeviceAlert[],
): Promise<Output<'devices'>> {
  const policy = team.policy?.version ?? 0;
  const alertsBy = Map.groupBy(alerts, ({ device }) => device);
  const views = {
    joined: sql<boolean>`state = 'joined'`,
    troubled: sql<boolean>`(id = any(${[...alertsBy.keys()]}::text[])
      or state = 'joined' and (silent or has_problem or policy < ${policy}))`,
    gone: sql<boolean>`state <> 'joined'`,
  };
  const found = db
    .selectFrom('devices')
    .$if(person.role !== 'admin' && person.role !== 'auditor', (all) => all.where('owner', '=', person.id))
    .$if(text !== '', (all) => all.where(matching(text, team)));
  const countOf = <View extends keyof typeof views>(name: View) =>
    sql<number>`count(*) filter (where ${views[name]})`.as(name);
  const [counts, rows] = await Promise.all([
    found.select([countOf('joined'), countOf('troubled'), countOf('gone')]).executeTakeFirstOrThrow(),
    found
      .selectAll()
      .where(views[view])
      .orderBy(sql`lower(name)`)
      .orderBy('id')
      .offset(page * DEVICES_A_PAGE)
      .limit(DEVICES_A_PAGE)
      .execute(),
  ]);
  return { devices: rows.map((row) => listed(row, team, alertsBy.get(row.id))), counts, policy };
}

function matching(typed: string, { people }: Team) {
  const text = typed.toWellFormed().replaceAll('\0', '\uFFFD');
  const owners = people
    .filter(({ name }) => name.toLowerCase().includes(text.toLowerCase()))
    .map(({ id }) => id);
  // A few letters of a name would also begin some ids.
  const isId = text.length >= 8 ? sql`starts_with(id, lower(${text}))` : sql`false`;
  return sql<boolean>`(strpos(lower(name), lower(${text})) > 0 or strpos(lower(owner_name), lower(${text})) > 0
    or owner = any(${owners}::text[]) or ${isId})`;
}

function listed(row: Selectable<Tables['devices']>, team: Team, alerts: DeviceAlert[] = []): ListedDevice {
  const { id, name, owner, state, since, link, silent } = row;
  const reach = link ? 'linked' : silent ? 'silent' : 'away';
  return {
    id,
    name,
    owner: { id: owner, name: teammate(team, owner)?.name ?? row.owner_name },
    state: state === 'joined' ? reach : state,
    since,
    seenAt: link ? undefined : row.seen_at,
    report: reportSchema.safeParse(jsonIn(row.report ?? '')).data,
    alerts: alerts.map(({ id, message, at }) => ({ id, message, at })),
  };
}
