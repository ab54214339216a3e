import { execFile, execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { MINUTE } from '../../shared/limits.ts';
import { BEFORE_FOUNDING } from '../../shared/team/entries.ts';
import { invitationIn } from '../../shared/team/invitation.ts';
import { DEVICE_ROUTES } from '../../shared/team/wire.ts';
import { TestClock } from '../support/clock.ts';
import { startPostgres, SUPERUSER_PASSWORD } from '../support/postgres.ts';
import { joinedDevice } from './support/device.ts';
import { deviceOf, shownTo, vote } from './support/devices.ts';
import {
  foundTeam,
  hubAsChild,
  hubInProcess,
  newDatabase,
  openStream,
  post,
  query,
  signIn,
} from './support/hub.ts';
import { signedEntry, someone } from './support/team-log.ts';

const run = promisify(execFile);

async function closing(starting) {
  const hub = await starting;
  onTestFinished(() => hub.close());
  return hub;
}

test('processes that start at once share one team, and a stopped one leaves no timer or connection', async () => {
  const [database, clock] = [await newDatabase(), new TestClock()];
  const options = { database, url: 'https://hub.example', clock };
  const hubs = await Promise.all([1, 2, 3].map(() => closing(hubInProcess(options))));
  const { admin } = await foundTeam({ ...hubs[0], setupUrl: hubs[1].setupUrl });
  const stream = await openStream(hubs[2], admin);
  await admin.api('invitePerson', { name: 'Somebody', role: 'member', groups: [] });
  await expect.poll(() => stream.topics).toContain('invitations');

  await Promise.all(hubs.map((hub) => hub.close()));
  await stream.ended;
  expect(clock.pendingTimers).toBe(0);
  const others =
    "select from pg_stat_activity where datname = current_database() and application_name = 'reins hub'";
  await expect.poll(() => query(database, others)).toEqual([]);
});

test('the embedded database is owner-only, has one process at a time, is whole after a kill, and trims its own log', async () => {
  const first = await closing(hubAsChild({ embedded: true }));
  const { dataFolder, port } = first;
  expect(first).toMatchObject({
    url: `http://localhost:${port}`,
    setupUrl: expect.stringContaining(`${first.url}/#/setup/`),
  });
  expect(statSync(join(dataFolder, 'hub')).mode & 0o777).toBe(0o700);
  await expect(hubInProcess({ embedded: true, dataFolder })).rejects.toThrow('already running');

  const member = await (await foundTeam(first)).add('Member', 'member');
  await first.close('SIGKILL');
  const clock = new TestClock();
  const again = await closing(hubInProcess({ embedded: true, dataFolder, port, clock }));
  expect(again.setupUrl).toBeUndefined();
  expect((await member.api('hubStatus')).me.name).toBe('Member');

  const lastCheckpoint = async () =>
    (await sql`select checkpoint_lsn from pg_control_checkpoint()`.execute(again.db)).rows;
  const before = await lastCheckpoint();
  await signIn(again, member);
  clock.advance(MINUTE);
  await expect.poll(lastCheckpoint).not.toEqual(before);
});

test('it outlives a restart of PostgreSQL, whose password it takes from the environment and never prints', async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  const database = `postgres://boss@127.0.0.1:${postgres.port}/postgres`;
  const hub = await closing(hubAsChild({ database, env: { PGPASSWORD: SUPERUSER_PASSWORD } }));
  const { admin, add } = await foundTeam(hub);
  const health = async () => (await fetch(`${hub.url}/healthz`)).status;
  const before = await openStream(hub, admin);
  expect(await health()).toBe(200);

  await postgres.halt();
  expect(await health()).toBe(503);
  expect(await admin.reply('roster')).toMatchObject({
    code: 'STORE_UNAVAILABLE',
    message: expect.stringContaining('cannot reach its database'),
  });
  await postgres.start();
  await before.ended;
  const after = await openStream(hub, admin);
  await add('Member', 'member');
  await expect.poll(() => after.topics).toContain('sign-ins');
  expect(await hub.close()).toBe(0);
  expect(hub.stderr()).toContain('The database is back.');
  expect(hub.stderr()).not.toContain(SUPERUSER_PASSWORD);
});

test.each([
  [{ url: 'hub.example' }, 'must be an address such as'],
  [{ url: 'https://example.com/hub' }, 'must be only https://example.com'],
  [{ url: 'http://hub.example' }, 'must begin with https://'],
  [{ url: 'http://127.0.0.1:7347' }, 'cannot be used on an IP address'],
  [{ host: '0.0.0.0' }, 'the hub needs TLS'],
  [
    { database: 'mysql://boss:hunter2@localhost/hub' },
    /^The database must be a URL such as postgres:(?!.*hunter2)/,
  ],
  [{ env: { REINS_HUB_SECRET: 'short' } }, 'at least 32 characters'],
])('%j is refused with its cause', async (options, cause) => {
  await expect(hubInProcess(options)).rejects.toThrow(cause);
});

test('a wrong password, origin or secret, a newer schema and a replaced log each stop it with their cause', async () => {
  const env = { REINS_HUB_SECRET: 's'.repeat(32) };
  const hub = await closing(hubInProcess({ env }));
  const { database, url } = hub;
  const { admin } = await foundTeam(hub);
  await hub.close();
  expect(await query(database, 'select from hub_secret')).toEqual([]);
  const start = (options = {}) => closing(hubInProcess({ database, url, env, ...options }));

  await expect(start({ database: database.replace(SUPERUSER_PASSWORD, 'hunter2') })).rejects.toThrow(
    'The hub cannot reach its database (password authentication failed for user "boss").',
  );
  await expect(start({ url: 'https://hub.example' })).rejects.toThrow(`Start the hub with --url ${url}.`);
  await expect(start({ env: {} })).rejects.toThrow('not founded with this secret');
  const same = await start();
  await signIn(same, admin);
  await same.close();

  const usurper = someone(url, 'Usurper', 'admin');
  const founding = {
    kind: 'founded',
    name: 'Example',
    origin: url,
    hub_key: hub.signer.publicKey,
    person: usurper.listed,
  };
  const { body, assertion } = signedEntry(BEFORE_FOUNDING, usurper, founding);
  await query(database, 'update team_log set body = $1, assertion = $2', [body, assertion]);
  await expect(start()).rejects.toThrow('tampered with');
  await query(database, "insert into hub_migrations values ('of-a-later-version')");
  await expect(start()).rejects.toThrow('A newer version of Reins');
});

test('metrics need their token', async () => {
  const hub = await closing(hubInProcess({ env: { REINS_HUB_METRICS_TOKEN: 'the token' } }));
  const without = await closing(hubInProcess({ database: hub.database, url: hub.url }));
  await foundTeam(hub);
  const metrics = ({ address }, token: string) =>
    fetch(`${address}/metrics`, { headers: { authorization: `Bearer ${token}` } });
  expect((await metrics(without, '')).status).toBe(404);
  expect((await metrics(hub, 'another')).status).toBe(401);
  expect(await (await metrics(hub, 'the token')).text()).toContain(
    'reins_hub_entrance_requests_total{step="found",outcome="ok"} 1',
  );
});

test('after a restore from a backup, a device hands back the removal and the records that the hub has lost', async () => {
  const first = await closing(hubInProcess());
  const { admin, add } = await foundTeam(first);
  const former = await add('Former admin', 'admin');
  const device = await joinedDevice((await admin.api('inviteDevice')).link);
  const backup = (await run('pg_dump', [first.database])).stdout;
  await admin.append({ kind: 'removed', person: former.id });
  await admin.append({ kind: 'policy', text: '' });
  await device.under(1);
  await device.sent();
  const { seq } = await first.trail.headOf(device.id);
  await first.close();

  const database = await newDatabase();
  execFileSync('psql', ['--quiet', '--set=ON_ERROR_STOP=1', database], { input: backup });
  expect(await query(database, 'select from team_log')).toHaveLength(2);
  const restored = await closing(hubInProcess({ database, port: first.http.port }));
  await device.person.api('reconnectToHub');
  await expect.poll(() => restored.teamLog.team.head).toEqual(first.teamLog.team.head);
  await expect(signIn(restored, former)).rejects.toThrow("not on the team's roster");
  await expect.poll(async () => (await restored.trail.headOf(device.id))?.seq).toBeGreaterThanOrEqual(seq);
  expect(await admin.api('trailAlerts')).toEqual([]);

  const forged = signedEntry(restored.teamLog.team.head, former, { kind: 'person', person: former.listed });
  await restored.teamLog.takeBack({ seq: 5, entry: forged }, 'a device');
  await admin.append({ kind: 'policy', text: 'rules: []' });
  await device.under(2);
  expect(restored.teamLog.team.people).toHaveLength(1);
});

test('--restored ends the sign-ins, invitations and undelivered approvals that a backup holds, and is recorded', async () => {
  const first = await closing(hubInProcess());
  const { database } = first;
  await expect(hubInProcess({ database, restored: true })).rejects.toThrow('holds no team');
  const { admin } = await foundTeam(first);
  const device = await deviceOf(admin, first.address);
  const cards = [await shownTo(admin, device.ask()), await shownTo(admin, device.ask())];
  await device.disconnect();
  await expect.poll(async () => (await admin.api('devices')).devices[0].state).toBe('away');
  await vote(admin, cards[0], 'approved');
  await vote(admin, cards[1], 'denied');
  const forDevice = invitationIn((await admin.api('inviteDevice')).link);
  await admin.api('invitePerson', { name: 'Newcomer', role: 'admin', groups: [] });
  await first.close();

  const hub = await closing(hubAsChild({ database, port: first.http.port, more: ['--restored'] }));
  await expect(admin.api('hubStatus')).rejects.toThrow('not signed in');
  const shown = await post(hub, DEVICE_ROUTES.invitation, { secret: forDevice.secret });
  expect(await shown.text()).toContain('has been used');
  const again = await signIn(hub, admin);
  expect(await again.api('invitations')).toEqual([]);
  expect(await query(database, 'select outcome from ballots')).toEqual([{ outcome: 'denied' }]);
  const { events } = await again.api('auditEvents');
  expect(JSON.stringify(events)).toMatch(/hub\.restored.*hub\.invited.*hub\.device_invited/);
});

test('a database in another encoding, or that its user may not write, is refused with the command that makes a good one', async () => {
  const database = await newDatabase();
  const name = new URL(database).pathname.slice(1);
  await query(database, `create database ${name}_latin encoding 'LATIN1' locale 'C' template template0`);
  await expect(hubInProcess({ database: `${database}_latin` })).rejects.toThrow(/is in LATIN1.*createdb/);

  await query(
    database,
    `create role ${name} login password 'guest'; revoke create on schema public from public`,
  );
  const asGuest = Object.assign(new URL(database), { username: name, password: 'guest' }).href;
  await expect(hubInProcess({ database: asGuest })).rejects.toThrow(/may create tables.*createdb/);
});
