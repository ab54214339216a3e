import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { HOUR, MINUTE, MiB } from '../../shared/limits.ts';
import { signerOf } from '../../shared/team/check-ballot.ts';
import { WIRE_LIMITS } from '../../shared/team/wire.ts';
import { TestClock } from '../support/clock.ts';
import { ballotOn, deviceOf, shownTo, vote } from './support/devices.ts';
import { foundTeam, hubInProcess, query } from './support/hub.ts';

// The devices here are simulated, and linked to the second process. The people are at the first.

const clock = new TestClock();
const occasions = [];
let first, second, add, admin, owner, one, two, outsider;
beforeAll(async () => {
  first = await hubInProcess({ clock });
  second = await hubInProcess({ clock, database: first.database, url: first.url });
  for (const hub of [first, second]) hub.occasions.listen(async (each) => void occasions.push(each));
  ({ admin, add } = await foundTeam(first));
  owner = await add('Owner', 'reviewer', ['platform']);
  one = await add('One', 'reviewer', ['platform']);
  two = await add('Two', 'reviewer', ['platform']);
  outsider = await add('Outsider', 'reviewer', ['design']);
});
afterAll(() => Promise.all([first.close(), second.close()]));

const needing = (needed, approvedBy = []) => ({ reviewers: { needed: [needed], approvedBy } });
const PLATFORM = needing({ group: 'platform', count: 2 });
const endingOf = (person, { id }) => expect.poll(() => person.api('approvalEnding', { id }));
const newDevice = () => deviceOf(owner, second.address, 'Laptop');

/** Gives the topics that reach this person's browser, as they come. */
async function topicsFor(person, signal) {
  const headers = { authorization: `Bearer ${person.credential}` };
  const { body } = await fetch(`${first.address}/console/events`, { headers, signal });
  const topics = [];
  createInterface(Readable.fromWeb(body))
    .on('line', (line) => line && topics.push(JSON.parse(line).topic))
    .on('error', () => {});
  return topics;
}

test('a card is shown, and announced, only to those who have a say', async ({ onTestFinished }) => {
  const [member, auditor] = [await add('Member', 'member', ['platform']), await add('Auditor', 'auditor')];
  const device = await newDevice();
  const leaving = new AbortController();
  onTestFinished(() => leaving.abort());
  const [told, untold] = await Promise.all([one, outsider].map((each) => topicsFor(each, leaving.signal)));

  const preview = [{ kind: 'warning', text: 'NUL \0 and half \ud800' }];
  const asked = [device.ask({ id: '\0', summary: '\0\ud800' }, preview), device.ask(PLATFORM)];
  const [plain, grouped] = [await shownTo(owner, asked[0]), await shownTo(owner, asked[1])];
  await expect.poll(() => told).toContain('approvals');
  first.changes.announce('status');
  await expect.poll(() => untold).toContain('status');
  expect(untold).not.toContain('approvals');
  const open = await shownTo(owner, device.ask(needing({ count: 1 })));

  expect(plain).toMatchObject({
    summary: '\0\ud800',
    remote: { device: { name: 'Laptop', linked: true }, owner: { name: 'Owner' }, mayApprove: true },
  });
  expect(await owner.api('approvalPreview', { id: plain.id })).toEqual(preview);
  expect(grouped.remote.mayApprove).toBe(false);
  device.end('\0');
  await endingOf(owner, plain).toEqual({ stale: false });
  for (const [person, theirs] of [
    [one, [grouped, open]],
    [outsider, [open]],
    [admin, [open]],
    [member, []],
  ]) {
    expect((await person.api('approvals')).map(({ id }) => id)).toEqual(theirs.map(({ id }) => id));
    expect((await person.reply('approvalPreview', { id: grouped.id })).ok).toBe(theirs.includes(grouped));
    expect(await person.api('approvalEnding', { id: plain.id })).toBeNull();
  }
  await expect(auditor.api('approvals')).rejects.toThrow('not open to');
  expect(await owner.api('approvalEnding', { id: '\0' })).toBeNull();

  await owner.api('removeDevice', { id: device.id });
  expect(await one.api('approvals')).toEqual([]);
  await endingOf(one, grouped).toMatchObject({
    result: { message: expect.stringMatching('no longer part') },
  });
  expect(
    await query(first.database, 'select 1 from cards where card is not null or preview is not null'),
  ).toEqual([]);
});

test("one device's ids never reach another's cards, and a card is a notice once", async () => {
  const [device, other] = [await newDevice(), await deviceOf(two, first.address)];
  const card = await shownTo(one, device.ask({ id: 'same', ...PLATFORM }));
  await shownTo(two, other.ask({ id: 'same', summary: 'other' }));
  other.end('same');
  other.end(card.id);
  await shownTo(two, other.ask());
  await device.connect(first.address);
  const later = device.ask();
  await shownTo(owner, later);
  device.wire.send({ type: 'card', card: { ...later, ...PLATFORM } });

  const required = await shownTo(one, later);
  expect(await one.api('approvals')).toMatchObject([{ id: card.id, summary: card.summary }, required]);
  expect(await one.api('approvalPreview', { id: required.id })).toHaveLength(1);
  const notices = occasions.filter((each) => [device.id, other.id].includes(each.device.id));
  expect(notices.map(({ kind, id }) => [kind, id])).toEqual(
    [card, required].map(({ id }) => ['card_opened', id]),
  );
});

test('G10: the hub passes on only a ballot that its caller signed and may cast, and tells what the device said', async () => {
  const device = await newDevice();
  const asked = device.ask(PLATFORM);
  const [card, another] = [await shownTo(one, asked), await shownTo(one, device.ask(PLATFORM))];
  const { input, ballot } = await ballotOn(one, card, 'approved', { comment: 'Go \0 on' });
  await expect(vote(owner, card)).rejects.toThrow('others must approve');
  await expect(one.api('decide', { ...input, signed: undefined })).rejects.toThrow('must be signed');
  await expect(one.api('decide', { ...input, offer: 'edits' })).rejects.toThrow('at the device');
  await expect(two.api('decide', input)).rejects.toThrow('not a signature');
  for (const change of [{ id: another.id }, { outcome: 'denied' }, { comment: 'Stop' }])
    await expect(one.api('decide', { ...input, ...change })).rejects.toThrow('not a signature');
  expect(await outsider.api('decide', input)).toEqual({ decided: false });
  expect(await query(first.database, 'select 1 from ballots')).toEqual([]);

  const [refused] = await Promise.all([one.api('decide', input), device.answer('Not \0 so.')]);
  expect(refused).toEqual({
    decided: false,
    ballot: { outcome: 'approved', state: 'refused', refusal: 'Not \0 so.' },
  });
  const [counted, message] = await Promise.all([one.api('decide', input), device.answer()]);
  expect(counted).toEqual({ decided: true, ballot: { outcome: 'approved', state: 'counted' } });
  expect(message).toEqual({ type: 'ballot', ballot, comment: 'Go \0 on' });

  device.wire.send({
    type: 'card',
    card: { ...asked, ...needing({ count: 2 }, [{ id: one.id, name: 'One' }]) },
  });
  await shownTo(outsider, asked);
  expect(await one.api('decide', input)).toEqual({ ...counted, decided: false });
  device.end(asked.id, { decision: { reviewer: 'Owner', outcome: 'denied' }, stale: false });
  await endingOf(one, card).toMatchObject({ decision: { reviewer: 'Owner' }, ballot: counted.ballot });
  expect(await one.api('decide', input)).toEqual({ decided: false });
  expect(device.wire.inbox.filter(({ type }) => type === 'ballot')).toEqual([]);
});

test('a ballot is held until a link answers it, goes after the log, and can be called back meanwhile', async () => {
  const device = await newDevice();
  const asked = device.ask(PLATFORM);
  const card = await shownTo(one, asked);
  await device.disconnect();
  await expect.poll(async () => (await shownTo(one, asked)).remote.device.linked).toBe(false);
  const newcomer = await add('Newcomer', 'reviewer', ['platform']);
  expect(await vote(newcomer, card)).toEqual({
    decided: false,
    ballot: { outcome: 'approved', state: 'held' },
  });
  await query(first.database, `insert into ballots values ($1, 'x', $2, 'denied', '{', 0, 'held')`, [
    card.id,
    device.id,
  ]);

  const arrived = () =>
    expect.poll(() => device.wire.inbox.map(({ type }) => type)).toEqual(['entries', 'ballot']);
  await device.connect(first.address);
  await arrived();
  await device.connect(second.address);
  await arrived();
  expect(await signerOf(first.teamLog.team, device.wire.inbox[1].ballot)).toMatchObject({ name: 'Newcomer' });

  const denying = vote(newcomer, card, 'denied');
  await expect.poll(async () => (await shownTo(newcomer, asked)).remote.ballot.outcome).toBe('denied');
  expect((await device.answer()).ballot.outcome).toBe('approved');
  expect((await device.answer('Too late.')).ballot.outcome).toBe('denied');
  expect(await denying).toMatchObject({ decided: false, ballot: { outcome: 'denied', state: 'refused' } });
});

test('a device may have only so many cards, of so much text', async () => {
  const device = await deviceOf(outsider, second.address);
  for (let asked = 0; asked < 5; asked++) device.ask({ reason: 'x'.repeat(MiB - 1000) });
  expect((await device.wire.next('refused')).message).toMatch(`${WIRE_LIMITS.openCards} cards`);
  device.cards.clear();
  await device.connect();
  const count = 'select count(*)::int from cards where ended_at is null and device = $1';
  await expect.poll(() => query(first.database, count, [device.id])).toEqual([{ count: 0 }]);
  const fill = `insert into cards select n, $1, '', '{}', '', '', 0, $2 from generate_series(2, 256) n`;
  await query(first.database, fill, [device.id, Date.now() + HOUR]);
  await shownTo(outsider, device.ask());
  device.ask();
  await device.wire.next('refused');
  expect(await query(first.database, count, [device.id])).toEqual([{ count: WIRE_LIMITS.openCards }]);
});

test("a card ends on the hub's own clock, and what the hub assumed gives way to the device's word", async () => {
  const device = await newDevice();
  const dropped = device.ask();
  const [gone, lapsing] = [
    await shownTo(owner, dropped),
    { ...dropped, id: 'slow clock', expiresAt: MINUTE },
  ];
  device.cards.clear();
  await device.connect();
  await endingOf(owner, gone).toMatchObject({ result: { message: expect.stringMatching('out of reach') } });

  device.wire.send({ type: 'card', card: lapsing, preview: [], now: 0 });
  const card = await shownTo(owner, lapsing);
  clock.advance(MINUTE);
  await expect(owner.api('approvalPreview', { id: card.id })).rejects.toThrow('no longer waiting');
  expect((await owner.api('approvalEnding', { id: card.id })).result.code).toBe('OUTCOME_UNKNOWN');
  await expect
    .poll(() => query(first.database, 'select preview from cards where id = $1', [card.id]))
    .toEqual([{ preview: null }]);
  const ending = { stale: false, result: { status: 'denied', code: 'APPROVAL_EXPIRED' } };
  const approved = { stale: false, decision: { reviewer: 'Owner, "\\{\0', outcome: 'approved' } };
  await (await device.hello()).next('welcome');
  device.end('long forgotten');
  device.end(lapsing.id, ending);
  device.end(dropped.id, approved);
  device.wire.send({ type: 'waiting', ids: [] });
  await endingOf(owner, card).toEqual(ending);
  await endingOf(owner, gone).toEqual(approved);
});

test('joining, a card and its ballot work on the embedded database too', async ({ onTestFinished }) => {
  const hub = await hubInProcess({ embedded: true, clock });
  onTestFinished(hub.close);
  const { admin } = await foundTeam(hub);
  const device = await deviceOf(admin);
  const card = await shownTo(admin, device.ask({ expiresAt: clock.now() + HOUR }));
  expect((await Promise.all([vote(admin, card), device.answer()]))[0].decided).toBe(true);
  device.end(card.remote.approval);
  await endingOf(admin, card).toMatchObject({ stale: false, ballot: { state: 'counted' } });
  await device.disconnect();
  await expect
    .poll(
      async () =>
        clock.advance(5 * MINUTE) ?? (await admin.api('devices', { text: 'ADM', view: 'troubled' })),
    )
    .toMatchObject({ devices: [{ state: 'silent' }], counts: { joined: 1, troubled: 1, gone: 0 } });
  await admin.api('removeDevice', { id: device.id });
  expect((await admin.api('devices')).counts).toEqual({ joined: 0, troubled: 0, gone: 1 });
});
