import { expect, test } from 'vitest';
import { startOfMonth } from '../../../hub/trail/places.ts';
import { DAY, HOUR } from '../../../shared/limits.ts';
import { foundTeam, hubAsChild, query, signIn } from '../../hub/support/hub.ts';
import { someone } from '../../hub/support/team-log.ts';
import { startPostgres, SUPERUSER_PASSWORD } from '../../support/postgres.ts';
import { figure, median, megabytesOf, report, sample, timed } from '../harness.ts';
import { deviceId, fillStore, personOf, reviewerId } from './store.ts';

const { HUB_BENCH_STORE: kept, HUB_BENCH_RECORDS: records = '10000000' } = process.env;
const TARGET_MS = 200;
const SETTINGS = ['shared_buffers=2GB', 'wal_level=minimal', 'max_wal_senders=0', 'max_wal_size=2GB'];

/** The trail's tables are built once, and kept in a schema apart. The rest of the hub is made anew for each run. */
async function hubOnStore(database: string) {
  const renew = () => query(database, 'DROP SCHEMA public CASCADE; CREATE SCHEMA public');
  const onTrailTables = async (action: (table: string) => string) => {
    const tables = await query(
      database,
      "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename ^@ 'trail_'",
    );
    await query(database, tables.map(({ tablename }) => action(`public.${tablename}`)).join(';'));
  };
  await renew();
  if ((await query(database, "SELECT FROM pg_namespace WHERE nspname = 'kept'")).length === 0) {
    await (await hubAsChild({ database })).close();
    await fillStore(database, Number(records));
    await query(database, 'CREATE SCHEMA kept; ALTER SEQUENCE trail_places SET SCHEMA kept');
    await onTrailTables((table) => `ALTER TABLE ${table} SET SCHEMA kept`);
    await renew();
  }
  const hub = await hubAsChild({ database: `${database}?options=-c%20search_path%3Dpublic,kept` });
  const { admin } = await foundTeam(hub);
  const add = async (id: string, role: string) => {
    const { key, listed } = someone(hub.url, role, role);
    await admin.append({ kind: 'person', person: { ...listed, id } });
    return signIn(hub, { id, key });
  };
  const [member, reviewer] = [await add(personOf(3), 'member'), await add(reviewerId(3), 'reviewer')];
  await onTrailTables((table) => `DROP TABLE IF EXISTS ${table}`);
  return { hub, admin, member, reviewer };
}

test('searching a large trail', async () => {
  const postgres = await startPostgres({ kept, settings: SETTINGS });
  const database = `postgres://boss:${SUPERUSER_PASSWORD}@127.0.0.1:${postgres.port}/postgres`;
  let hub;
  try {
    const { admin, member, reviewer, ...started } = await hubOnStore(database);
    hub = started.hub;
    const [{ last }] = await query(database, 'SELECT max(month) AS last FROM kept.trail_months');
    const [start, end] = [startOfMonth(last - 2), startOfMonth(last + 1)];
    const [old] = (await admin.api('traces', { filter: { agent: 'retired' }, limit: 1 })).traces;
    report('The store', `${(await admin.api('chainState')).records.toLocaleString('en')} records`);

    // Each says whether it has matches, since a search that wrongly finds nothing would be timed as a quick one.
    const cases = [
      ['no filter', {}],
      ['a common agent', { agent: 'codex' }],
      ['a rare agent', { agent: 'rare' }],
      ['an agent that was common long ago', { agent: 'retired' }],
      ['an unknown agent', { agent: 'nobody' }, false],
      ['a person', { person: personOf(5) }],
      ['a device', { device: deviceId(5) }],
      ['a repository', { repository: 'github.com/acme/service-5' }],
      ['a workspace', { scope: old.scope }],
      ['an old session', { session: old.session_id }],
      ['refusals', { status: 'denied' }],
      ['a reviewer', { reviewer: 'Reviewer 4' }],
      ['one old hour', { from: start + 9 * DAY, to: start + 9 * DAY + HOUR }],
      ['the last week', { from: end - 7 * DAY }],
      ['before a date', { to: start + 40.3 * DAY }],
      ['the time of wrong clocks', { to: start - DAY }],
      [
        'a repository, refused, in a month',
        { repository: 'github.com/acme/service-5', status: 'denied', from: start, to: start + 30 * DAY },
      ],
      ['common values that never meet', { agent: 'codex', repository: 'github.com/acme/web' }, false],
      ['a verdict and a status that never meet', { verdict: 'deny', status: 'ok' }, false],
      ['a common word', { text: 'read' }],
      ['a rare word', { text: 'needle' }],
      ['a rare Chinese character', { text: '罕' }],
      ['two letters that never occur', { text: 'zq' }, false],
      ['a path', { text: old.summary.split(' ').at(-1).replace('`', '') }],
      ['an absolute path', { text: '/home/dev0/service-0/src/罕见/needle.ts' }],
      ['common words that never meet', { text: 'read write' }, false],
      ['a word, an agent and a status', { text: 'billing', agent: 'retired', status: 'denied' }],
      ['an id', { text: old.id }],
      ["a member's own", {}, true, member],
      ["a member's own, with a rare word", { text: 'needle' }, false, member],
      ["a reviewer's", {}, true, reviewer],
      ["a reviewer's, with words and a period", { text: 'src .ts', to: start + 50 * DAY }, true, reviewer],
    ];
    const medians = [];
    for (const [name, filter, hasMatches = true, person = admin] of cases) {
      const ask = async () =>
        expect((await person.api('traces', { filter })).traces.length > 0, name).toBe(hasMatches);
      const [first, ...others] = await sample(6, ask);
      const countMs = await timed(() => person.api('traceCount', { filter }));
      medians.push(median(others));
      const result = `${figure(median(others))} ms (at first ${figure(first)}; its count ${figure(countMs)})`;
      report(`First page, ${name}`, result, median(others) < TARGET_MS);
    }
    report(
      'First page, the median and the slowest of those',
      `${figure(median(medians))} and ${figure(Math.max(...medians))} ms`,
    );

    for (const [name, method, input] of [
      ['Events', 'auditEvents', {}],
      ['One trace', 'trace', { id: old.id }],
      ['The values of the filters', 'traceFacets', {}],
      ['Sessions', 'findSessions', {}],
      ['Sessions with a rare word', 'findSessions', { text: 'needle' }],
      ["A session's actions", 'sessionActions', { id: old.session_id }],
      ['The overview of a week', 'overview', { filter: { from: end - 7 * DAY } }],
      ['The overview of everything', 'overview', {}],
    ]) {
      const [first, ...others] = await sample(4, () => admin.api(method, input));
      report(name, `${figure(median(others))} ms (at first ${figure(first)})`);
    }
    const peak = megabytesOf(hub.child.pid, 'VmHWM');
    report('Peak memory of the hub process', `${figure(peak)} MB`, peak < 500);
    const [{ bytes }] = await query(database, 'SELECT pg_database_size(current_database()) AS bytes');
    report('On disk', `${figure(bytes / 1e9)} GB`);
  } finally {
    await hub?.close();
    await postgres.stop();
  }
});
