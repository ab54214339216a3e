import pg from 'pg';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { DAY, KiB, MiB, MINUTE, SECOND } from '../../shared/limits.ts';
import { invitationIn } from '../../shared/team/invitation.ts';
import { DEVICE_ROUTES, WIRE_LIMITS } from '../../shared/team/wire.ts';
import { TestClock } from '../support/clock.ts';
import { deviceOf, shownTo, vote } from './support/devices.ts';
import { foundTeam, hubInProcess, post, query } from './support/hub.ts';
import { SimulatedDevice, Wire } from './support/simulated-device.ts';

/** Two processes on one database and one clock, with what each recorded and each occasion that it raised. */
async function twoProcesses() {
  const clock = new TestClock();
  const first = await hubInProcess({ clock });
  const second = await hubInProcess({ clock, database: first.database, url: first.url });
  const occasions = [];
  for (const hub of [first, second]) hub.occasions.listen(async (each) => void occasions.push(each));
  const close = () => Promise.all([first.close(), second.close()]);
  return { clock, first, second, occasions, close, ...(await foundTeam(first)) };
}

let team, first, second, admin, member;
beforeAll(async () => {
  ({ first, second, admin } = team = await twoProcesses());
  member = await team.add('Member', 'member');
});
afterAll(() => team.close());

const listed = async (device, person = admin, view = 'joined') =>
  (await person.api('devices', { text: device.id, view })).devices[0];
const stateOf = (device, person, view) =>
  expect.poll(async () => (await listed(device, person, view))?.state);
const occasionsOf = ({ id }, { occasions } = team) =>
  occasions.filter(({ device }) => device.id === id).map(({ kind }) => kind);
/** The kinds of what the hub has recorded of this device. */
async function eventsOf({ id }, { first } = team) {
  const rows = await query(first.database, 'select record from trail_records order by place');
  const records = rows.map(({ record }) => JSON.parse(record));
  return records
    .filter(({ after }) => after?.device === id)
    .map(({ type }) => type.replace('hub.device_', ''));
}
const showInvitation = async (secret) => (await post(second, DEVICE_ROUTES.invitation, { secret })).json();

test('an invitation lets one device join, on any process, and a repeated hello still works', async () => {
  const { link } = await member.api('inviteDevice');
  const { secret, owner, entry } = invitationIn(link);
  expect({ owner, entry }).toEqual({ owner: member.id, entry: first.teamLog.team.head.digest });
  expect((await showInvitation(secret)).value.entries).toEqual(first.teamLog.entriesAfter(0));

  const rivals = [new SimulatedDevice('One\0\ud800'), new SimulatedDevice('One\0\ud800')];
  const tries = await Promise.allSettled([rivals[0].join(link), rivals[1].join(link, second.address)]);
  const refusals = tries.flatMap(({ reason }) => reason ?? []);
  expect(refusals).toMatchObject([{ message: expect.stringContaining('has been used'), final: true }]);
  expect(await showInvitation(secret)).toMatchObject({ code: 'UNAUTHORIZED' });

  const device = rivals[tries.findIndex(({ value }) => value)];
  const { since } = await listed(device);
  await device.disconnect();
  await device.join(link, second.address);
  await expect
    .poll(() => listed(device))
    .toMatchObject({
      name: 'One��',
      since,
      state: 'linked',
      owner: { name: 'Member' },
      report: device.report,
    });
  expect(await eventsOf(device)).toEqual(['joined']);
  expect(JSON.stringify(await query(first.database, 'select * from devices'))).not.toContain(secret);
});

test('a newer link replaces the older, wherever that is, and the log follows the device', async () => {
  const device = await deviceOf(member, first.address);
  for (const { address } of [second, second, first]) {
    const older = device.wire;
    await device.connect(address, { log: first.teamLog.team.head.seq });
    expect(await older.next('refused')).toMatchObject({
      message: expect.stringMatching('newer'),
      final: false,
    });
    await older.closed;
  }
  await admin.at(second).append({ kind: 'policy', text: 'rules: []' });
  const { entries } = await device.wire.next('entries');
  expect(entries.map(({ body }) => JSON.parse(body).change.kind)).toEqual(['policy']);
  expect(await listed(device, admin, 'troubled')).toMatchObject({ state: 'linked', report: { policy: 0 } });

  device.wire.send({ type: 'report', ...device.report, policy: 1 });
  await stateOf(device, admin, 'troubled').toBeUndefined();
  await device.disconnect();
  await stateOf(device).toBe('away');
});

test('records resume where the hub stopped, and a device that goes back is shown with its alert', async () => {
  const device = await deviceOf(member, first.address);
  const note = (summary) => device.append({ type: 'app.started', summary });
  note('One');
  const { head: early } = device;
  note('Two');
  expect(await device.flush(1)).toMatchObject(device.head);
  await device.hello(second.address);
  expect((await device.wire.next('welcome')).head).toEqual(device.head);

  device.wire.send({ type: 'chain', head: device.signer.signHead('checkpoint', early) });
  await expect.poll(async () => (await listed(device, member, 'troubled'))?.alerts).toHaveLength(1);
  note('Three');
  device.rows[0].record += ' ';
  await expect(device.flush()).rejects.toMatchObject({ final: false });
});

test('a device that sends faster than the hub can store is made to wait, and holds nobody else up', async () => {
  const [hasty, other] = [await deviceOf(member, first.address), await deviceOf(member, first.address)];
  await shownTo(member, hasty.ask());
  const blocker = new pg.Client(first.database);
  await blocker.connect();
  await blocker.query(`begin; select from devices where id = '${hasty.id}' for update`);
  const backlog = async () =>
    (await first.metrics.getSingleMetric('reins_hub_link_backlog_bytes').get()).values[0].value;
  const preview = [{ kind: 'warning', text: 'x'.repeat(2 * MiB) }];
  const cards = Array.from({ length: 8 }, () => hasty.ask({}, preview));
  await expect.poll(backlog).toBeGreaterThan(8 * MiB);
  await shownTo(member, other.ask());
  expect(await backlog()).toBeLessThan(9 * MiB);
  await blocker.end();
  await shownTo(member, cards.at(-1));
});

test('a device that leaves, is removed or loses its owner is cut off for good, until it is invited again', async () => {
  const [other, auditor] = [await team.add('Other', 'reviewer'), await team.add('Auditor', 'auditor')];
  const [leaving, removed, orphan] = await Promise.all(
    [member, member, other].map((owner) => deviceOf(owner, second.address)),
  );
  expect(await listed(removed, other)).toBeUndefined();
  expect(await listed(removed, auditor)).toBeDefined();
  for (const person of [other, auditor])
    await expect(person.api('removeDevice', { id: removed.id })).rejects.toThrow('Only an admin');
  const { link: unused } = await other.api('inviteDevice');

  leaving.wire.send({ type: 'leave' });
  expect(await leaving.wire.closed).toBe(1000);
  await Promise.all([member, member.at(second)].map(({ api }) => api('removeDevice', { id: removed.id })));
  await admin.append({ kind: 'removed', person: other.id });
  for (const { wire } of [removed, orphan]) expect(await wire.next('refused')).toMatchObject({ final: true });
  for (const [device, state, why] of [
    [leaving, 'left', 'has left'],
    [removed, 'removed', 'has been removed'],
    [orphan, 'removed', 'owner is no longer'],
  ]) {
    await expect(device.connect()).rejects.toMatchObject({
      message: expect.stringMatching(why),
      final: true,
    });
    await stateOf(device, admin, 'gone').toBe(state);
    expect(await eventsOf(device)).toEqual(['joined', state]);
  }
  expect([leaving, removed, orphan].map((each) => occasionsOf(each))).toEqual([
    ['device_left'],
    ['device_left'],
    [],
  ]);
  expect((await listed(orphan, admin, 'gone')).owner.name).toBe('Other');

  await expect(orphan.join(unused)).rejects.toThrow('invitation');
  await orphan.join((await member.api('inviteDevice')).link);
  expect(await listed(orphan, member)).toMatchObject({ state: 'linked' });
});

test('what is unknown, malformed or too large gets a clear refusal, and stores nothing', async () => {
  const known = await deviceOf(member, first.address);
  const rows = () =>
    query(first.database, 'select id, name from devices union select id, card from cards order by 1');
  const before = await rows();
  const stranger = Object.assign(new SimulatedDevice(), { origin: first.url });
  await expect(stranger.connect()).rejects.toMatchObject({
    message: expect.stringMatching('not know'),
    final: true,
  });
  await expect(stranger.connect(undefined, { key: known.signer.publicKey })).rejects.toThrow('not signed');
  await expect(stranger.connect(undefined, { wire: 2 })).rejects.toThrow('Upgrade Reins on the hub');
  await expect(stranger.connect(undefined, { invitation: 'guess' })).rejects.toThrow('invitation');

  for (const [frame, why] of [
    ['{', 'must be JSON'],
    ['{"type":"hello"}', 'key'],
    ['{"type":"leave"}', 'must say hello'],
    [' '.repeat(5 * KiB), '4 KiB before'],
  ]) {
    const wire = new Wire(first.address);
    await wire.next('challenge');
    wire.socket.send(frame);
    expect((await wire.next('refused')).message).toMatch(why);
  }

  known.ask({ summary: 5 });
  expect((await known.wire.next('refused')).message).toMatch('card.summary');
  known.cards.clear();
  await known.connect();
  known.wire.socket.send(Buffer.alloc(WIRE_LIMITS.messageBytes + 1));
  expect(await known.wire.closed).toBe(1009);
  await known.connect();
  for (let sent = 0; sent <= 3000; sent++)
    known.wire.send({ type: 'counted', approval: 'a', person: admin.id });
  expect((await known.wire.next('refused')).message).toMatch('3000 messages a minute');
  expect(await rows()).toEqual(before);
});

test("a flood of strangers is turned away for a minute, while the team's devices go on", async ({
  onTestFinished,
}) => {
  const hub = await hubInProcess({ clock: new TestClock() });
  onTestFinished(hub.close);
  const { admin } = await foundTeam(hub);
  const device = await deviceOf(admin);
  const guess = async () => (await post(hub, DEVICE_ROUTES.invitation, { secret: 'guess' })).status;
  for (let tries = 0; tries < 59; tries++) expect(await guess()).toBe(403);
  const mute = new Wire(hub.address);
  await mute.next('challenge');
  hub.clock.advance(10 * SECOND);
  expect((await mute.next('refused')).message).toMatch('within 10 seconds');
  await mute.closed;
  await expect.poll(guess).toBe(429);
  await expect(deviceOf(admin)).rejects.toMatchObject({
    message: expect.stringMatching('Too many'),
    final: false,
  });

  await device.connect();
  device.ask();
  await admin.card();
  hub.clock.advance(MINUTE);
  await deviceOf(admin);
  const { link } = await admin.api('inviteDevice');
  hub.clock.jump(DAY);
  await expect(new SimulatedDevice().join(link)).rejects.toThrow('has expired');
});

test('silence is noticed once, whether a device hangs up, stops answering or loses its process', async ({
  onTestFinished,
}) => {
  const own = await twoProcesses();
  onTestFinished(own.close);
  const { clock, admin, first, second } = own;
  const [idle, gone, frozen, stranded] = await Promise.all(
    [1, 2, 3, 4].map(() => deviceOf(admin, second.address)),
  );
  await expect
    .poll(async () => (await admin.api('devices')).devices.every(({ report }) => report))
    .toBe(true);
  const versionOfIdle = () =>
    query(first.database, 'select xmin::text from devices where id = $1', [idle.id]);
  const before = await versionOfIdle();

  await gone.disconnect();
  frozen.wire.socket.pause();
  // This is what a process that was killed leaves behind.
  await query(first.database, `insert into link_holders values ('dead', ${clock.now()})`);
  await query(first.database, `update devices set holder = 'dead', link = 'dead' where id = $1`, [
    stranded.id,
  ]);
  await stranded.disconnect();

  const start = clock.now();
  while (own.occasions.length < 3) {
    clock.advance(15 * SECOND);
    // Both processes get to the database, as their beats do, before time moves on.
    await Promise.all([admin.api('devices'), admin.at(second).api('devices')]);
    await versionOfIdle();
    if (clock.now() - start < 14 * MINUTE) expect(own.occasions).toEqual([]);
    expect(clock.now() - start).toBeLessThan(30 * MINUTE);
  }
  for (const device of [gone, frozen, stranded]) await stateOf(device, admin, 'troubled').toBe('silent');
  expect(await versionOfIdle()).toEqual(before);

  await gone.connect(first.address);
  expect(await listed(gone, admin)).toMatchObject({ state: 'linked' });
  expect(await eventsOf(gone, own)).toEqual(['joined', 'silent', 'back']);
  expect(await eventsOf(stranded, own)).toEqual(['joined', 'silent']);
  expect([idle, gone, frozen, stranded].flatMap((each) => occasionsOf(each, own))).toEqual(
    Array(3).fill('device_silent'),
  );
});

test('while the database is away devices are told to try again, and what was missed is made good', async () => {
  const [idle, busy, removed] = await Promise.all([1, 2, 3].map(() => deviceOf(member, second.address)));
  for (const device of [idle, busy, removed]) await shownTo(member, device.ask());
  const { pathname, href } = new URL(first.database);
  const name = pathname.slice(1);
  const keeper = new pg.Client(first.database);
  await keeper.connect();
  const allow = (allowed) =>
    query(href.replace(name, 'postgres'), `alter database ${name} allow_connections ${allowed}`);
  await allow(false);
  await keeper.query(
    `select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = '${name}' and application_name = 'reins hub'`,
  );
  // No news of this reaches the process that holds the link.
  await keeper.query(`update devices set state = 'removed', link = null where id = $1`, [removed.id]);
  await keeper.end();

  const asked = busy.ask();
  expect(await busy.wire.next('refused')).toMatchObject({ final: false });
  await expect(busy.connect(second.address)).rejects.toMatchObject({
    message: expect.stringMatching('cannot reach its database'),
    final: false,
  });
  await allow(true);
  expect(await removed.wire.next('refused')).toMatchObject({ final: true });
  await expect.poll(async () => team.clock.advance(5 * SECOND) ?? (await listed(busy)).state).toBe('away');
  await busy.connect(first.address);
  await shownTo(member, asked);
  const card = await shownTo(member, idle.ask());
  expect((await Promise.all([vote(member, card), idle.answer()]))[0].decided).toBe(true);
});
