import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { SoftwarePasskey } from '../../hub/demo/software-passkey.ts';
import { DAY, HOUR, MINUTE } from '../../shared/limits.ts';
import { BEFORE_FOUNDING } from '../../shared/team/entries.ts';
import { checkCodeOf } from '../../shared/team/passkey.ts';
import { TestClock } from '../support/clock.ts';
import { enter, foundTeam, hubInProcess, openStream, post, query, signIn } from './support/hub.ts';
import { signedEntry, someone } from './support/team-log.ts';

const clock = new TestClock();
let hub, second, admin;

beforeAll(async () => {
  hub = await hubInProcess({ clock, proxies: 1 });
  second = await hubInProcess({ clock, database: hub.database, url: hub.url });
  ({ admin } = await foundTeam(hub));
});
afterAll(() => Promise.all([hub.close(), second.close()]));

const ticketOf = ({ link }) => link.split('/').at(-1);
const invite = async (name: string, by = admin) =>
  ticketOf(await by.api('invitePerson', { name, role: 'reviewer', groups: [] }));
const newKey = () => new SoftwarePasskey(hub.url);
const head = async () => (await admin.api('roster')).head;
const isSignedIn = async (person) => (await person.reply('hubStatus')).ok;

async function add(name: string, role: string, groups = []) {
  const person = someone(hub.url, name, role, groups);
  await admin.append({ kind: 'person', person: person.listed });
  return signIn(hub, person);
}

async function skip(ms: number) {
  clock.advance(ms);
  admin = await signIn(hub, admin);
}

async function stored() {
  const tables = await query(hub.database, "select tablename from pg_tables where schemaname = 'public'");
  const counts = tables.map(({ tablename }) => `(select count(*) from "${tablename}") as "${tablename}"`);
  return query(hub.database, `select ${counts.join(', ')}`);
}

describe('founding', () => {
  test('it needs the setup link, names this very hub, and happens once', async () => {
    const empty = await hubInProcess();
    onTestFinished(() => empty.close());
    const ticket = ticketOf({ link: empty.setupUrl });
    const found = (name: string, more = {}, withTicket = ticket) => {
      const person = someone(empty.url, name, 'admin');
      const change = {
        kind: 'founded',
        name,
        origin: empty.url,
        hub_key: empty.signer.publicKey,
        person: person.listed,
        ...more,
      };
      return enter(empty, 'found', {
        ticket: withTicket,
        entry: signedEntry(BEFORE_FOUNDING, person, change),
      });
    };
    await expect(found('A', {}, ticketOf({ link: hub.setupUrl }))).rejects.toThrow('from another hub');
    await expect(found('A', {}, (await enter(empty, 'welcome')).ticket)).rejects.toThrow('from another hub');
    await expect(found('A', { hub_key: 'a'.repeat(64) })).rejects.toThrow('for another hub');
    const outcomes = await Promise.allSettled([found('A'), found('B')]);
    expect(outcomes.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    await expect(enter(empty, 'setup', { ticket })).rejects.toThrow('has its team already');
  });
});

describe('signing in', () => {
  test('a signature counts once, for signing in alone, from a verified user, for ten minutes', async () => {
    const person = await add('Signer', 'member');
    const { ticket } = await enter(hub, 'welcome');
    const tryWith = (assertion, at = hub) => enter(at, 'signIn', { ticket, assertion });
    const statement = { purpose: 'sign-in', text: ticket };
    await expect(tryWith(newKey().sign(statement))).rejects.toThrow("not on the team's roster");
    await expect(tryWith(person.key.sign({ ...statement, purpose: 'decision' }))).rejects.toThrow(
      'does not hold',
    );
    await expect(tryWith(person.key.sign(statement, { verified: false }))).rejects.toThrow('does not hold');
    const assertion = person.key.sign(statement);
    expect(await tryWith(assertion, second)).toHaveProperty('credential');
    await expect(tryWith(assertion)).rejects.toThrow('has been used');
    await skip(10 * MINUTE);
    await expect(tryWith(assertion)).rejects.toThrow('has expired');
  });

  test('signing out ends that browser alone, with its stream on any process, and the others expire', async () => {
    const laptop = await add('Traveller', 'member');
    const phone = await signIn(hub, laptop);
    const [stream, laptopStream] = [await openStream(second, phone), await openStream(second, laptop)];
    const [newest] = await laptop.api('signIns');
    await laptop.api('signOut', { person: laptop.id, id: newest.id });
    await stream.ended;
    expect([await isSignedIn(phone), await isSignedIn(laptop)]).toEqual([false, true]);
    await expect(laptop.api('signOut', { person: admin.id })).rejects.toThrow('Only an admin');
    await skip(7 * DAY);
    await laptopStream.ended;
    expect(await isSignedIn(laptop)).toBe(false);
  });

  test('another site or port is refused, and no cookie is set', async () => {
    const authorization = `Bearer ${admin.credential}`;
    for (const origin of [second.address, 'https://elsewhere.example', 'null'])
      expect((await post(hub, '/console/api/roster', {}, { authorization, origin })).status).toBe(403);
    const own = await post(hub, '/console/api/roster', {}, { authorization, origin: hub.url });
    expect([own.status, own.headers.get('set-cookie')]).toEqual([200, null]);
  });

  test("the database holds no credential, and an edited row is not another person's sign-in", async () => {
    const member = await add('Editor', 'member');
    const rows = await query(hub.database, 'update sign_ins set person = $1 where person = $2 returning *', [
      admin.id,
      member.id,
    ]);
    expect(JSON.stringify(rows)).not.toContain(member.credential.split('.')[1]);
    expect((await member.api('hubStatus')).me.role).toBe('member');
    const authorization = `Bearer ${member.credential.replace(member.id, admin.id)}`;
    expect((await post(hub, '/console/api/roster', {}, { authorization })).status).toBe(401);
  });

  test("a link from the hub's own process works once", async () => {
    const ticket = ticketOf({ link: hub.people.signInLink(admin.id, { screen: 'people' }) });
    expect(await enter(hub, 'enter', { ticket })).toMatchObject({ to: { screen: 'people' } });
    await expect(enter(hub, 'enter', { ticket })).rejects.toThrow('has been used');
  });
});

describe('invitations', () => {
  test("one works once, and gives nothing until an admin's entry", async () => {
    const ticket = await invite('新同事');
    expect(await enter(second, 'invitation', { ticket })).toMatchObject({
      team: 'Example',
      name: '新同事',
      role: 'reviewer',
    });
    const rivals = [someone(hub.url, '新同事', 'reviewer'), someone(hub.url, '新同事', 'reviewer')];
    const outcomes = await Promise.allSettled(
      [hub, second].map((at, index) => enter(at, 'accept', { ticket, passkey: rivals[index].key.passkey })),
    );
    const won = outcomes.findIndex(({ status }) => status === 'fulfilled');
    expect(outcomes[1 - won].reason.message).toContain('has been used');
    const person = rivals[won];
    const standing = () => enter(hub, 'standing', { ticket, passkey: person.key.passkey.id });

    expect(await admin.api('invitations')).toMatchObject([{ offer: { passkey: person.key.passkey } }]);
    expect(await standing()).toBe('waiting');
    await expect(signIn(hub, person)).rejects.toThrow('an admin has yet to admit it');
    await admin.append({ kind: 'person', person: person.listed });
    expect(await standing()).toBe('admitted');
    expect(await isSignedIn(await signIn(second, person))).toBe(true);

    await admin.append({ kind: 'removed', person: person.id });
    expect(await admin.api('invitations')).toEqual([]);
    await expect(enter(hub, 'invitation', { ticket })).rejects.toThrow('has been used');
  });

  test('one ends when it is cancelled, when its admin goes, and after a week', async () => {
    const other = await add('Leaving admin', 'admin');
    const [cancelled, orphaned, old] = [
      await invite('One'),
      await invite('Two', other),
      await invite('Three'),
    ];
    const { id } = (await admin.api('invitations')).find(({ invitee }) => invitee.newcomer.name === 'One');
    await admin.api('cancelInvitation', { id });
    await admin.append({ kind: 'person', person: { ...other.listed, role: 'member' } });
    for (const ticket of [cancelled, orphaned])
      await expect(enter(hub, 'accept', { ticket, passkey: newKey().passkey })).rejects.toThrow(
        'used or cancelled',
      );
    await skip(7 * DAY);
    await expect(enter(hub, 'accept', { ticket: old, passkey: newKey().passkey })).rejects.toThrow(
      'has expired',
    );
    await expect(invite('ADMIN')).rejects.toThrow('on the roster already');
  });

  test("a person asks for passkeys of their own only, sees no one else's, and has ten requests at most", async () => {
    const [person, other] = [await add('Collector', 'member'), await add('Bystander', 'reviewer')];
    await expect(other.api('invitePasskey', { person: person.id })).rejects.toThrow('Only an admin');
    const ticket = ticketOf(await person.api('invitePasskey', { person: person.id }));
    expect(await enter(hub, 'invitation', { ticket })).toEqual({
      team: 'Example',
      name: 'Collector',
      passkeys: [person.key.passkey.id],
    });
    await expect(person.api('offerPasskey', { passkey: admin.key.passkey })).rejects.toThrow(
      'on the roster already',
    );
    for (let count = 1; count < 10; count++) await person.api('offerPasskey', { passkey: newKey().passkey });
    await expect(person.api('offerPasskey', { passkey: newKey().passkey })).rejects.toThrow('the limit');

    const [{ id }] = await person.api('invitations');
    expect(await other.api('invitations')).toEqual([]);
    await expect(other.api('cancelInvitation', { id })).rejects.toThrow('has ended');
    await skip(HOUR);
    await expect(enter(hub, 'invitation', { ticket })).rejects.toThrow('has expired');
    await admin.append({ kind: 'removed', person: person.id });
    expect(await admin.api('invitations')).toEqual([]);
  });
});

describe('the roster', () => {
  test('a new role and a removal hold at once on every process, and coming back revives no sign-in', async () => {
    const person = (await add('Mover', 'auditor')).at(second);
    const stream = await openStream(second, person);
    await person.api('roster');
    await admin.append({ kind: 'person', person: { ...person.listed, role: 'member' } });
    await expect(person.api('roster')).rejects.toThrow('not open to the role member');
    await expect.poll(() => stream.topics).toContain('team');
    await admin.append({ kind: 'removed', person: person.id });
    expect(await isSignedIn(person)).toBe(false);
    await stream.ended;
    await admin.append({ kind: 'person', person: person.listed });
    expect(await isSignedIn(person)).toBe(false);
  });

  test('removing a lost passkey ends its sign-ins and no others, and the history tells of it', async () => {
    const lost = await add('Forgetful', 'reviewer', ['platform']);
    const key = new SoftwarePasskey(hub.url, 'Spare');
    await admin.append({
      kind: 'person',
      person: { ...lost.listed, passkeys: [lost.key.passkey, key.passkey] },
    });
    const spare = await signIn(hub, { ...lost, key });
    await admin.append({ kind: 'person', person: { ...lost.listed, groups: [], passkeys: [key.passkey] } });
    expect([await isSignedIn(lost), await isSignedIn(spare)]).toEqual([false, true]);
    await expect(signIn(hub, lost)).rejects.toThrow("not on the team's roster");
    expect((await admin.api('teamHistory')).entries[0]).toMatchObject({
      by: 'Admin',
      summary: `changed Forgetful: left platform; removed the passkey “Scripted” (${checkCodeOf(lost.key.passkey)})`,
    });
  });

  test('of two admins who append at once, one is told to look again', async () => {
    const other = (await add('Second admin', 'admin')).at(second);
    const shown = await head();
    const replies = await Promise.all(
      [admin, other].map((by, index) => {
        const { listed } = someone(hub.url, `Rival ${index}`, 'member');
        return by.reply('appendEntry', { entry: signedEntry(shown, by, { kind: 'person', person: listed }) });
      }),
    );
    expect(replies.filter(({ ok }) => !ok)).toMatchObject([
      { message: expect.stringContaining('came first') },
    ]);
    expect(await other.api('roster')).toEqual(await admin.api('roster'));
    expect((await head()).seq).toBe(shown.seq + 1);
  });

  test('G10: an entry written into the database gives its author nothing, and admins are told', async () => {
    const author = await add('Author', 'member');
    const shown = await head();
    const { body, assertion } = signedEntry(shown, author, {
      kind: 'person',
      person: { ...author.listed, role: 'admin' },
    });
    await query(hub.database, 'insert into team_log values ($1, $2, $3)', [shown.seq + 1, body, assertion]);
    const started = await hubInProcess({ database: hub.database, url: hub.url, clock });
    onTestFinished(() => started.close());

    for (const each of [hub, started]) {
      expect(await author.at(each).api('hubStatus')).toMatchObject({ me: { role: 'member' }, alerts: [] });
      expect((await admin.at(each).api('hubStatus')).alerts).toMatchObject([
        { message: expect.stringContaining('no admin signed it') },
      ]);
      expect(each.teamLog.entriesAfter(shown.seq)).toEqual([]);
    }
    await admin.append({ kind: 'removed', person: author.id });
    expect((await admin.at(started).api('hubStatus')).alerts).toEqual([]);
    expect((await admin.api('teamHistory')).setAside).toBe(1);
  });

  test('G10: a removal that is deleted from the database still holds and is put back, and an altered entry is reported', async () => {
    const removed = await add('Removed', 'admin');
    await admin.append({ kind: 'removed', person: removed.id });
    const { seq } = await head();
    const log = () => query(hub.database, 'select * from team_log order by seq');
    const before = await log();
    await query(hub.database, 'delete from team_log where seq = $1', [seq]);
    await query(hub.database, "update team_log set body = '{}' where seq = 2");
    await expect(signIn(hub, removed)).rejects.toThrow("not on the team's roster");

    await skip(MINUTE);
    const alerts = async () => (await admin.api('hubStatus')).alerts.map(({ message }) => message);
    await expect
      .poll(alerts)
      .toEqual([expect.stringContaining("Entry 2 of the team's log has been changed")]);
    await query(hub.database, 'delete from team_log where seq = 2');
    await hub.teamLog.mend();
    expect(await log()).toEqual(before);
    expect(await alerts()).toEqual([]);
  });
});

describe('bad input', () => {
  test('what is malformed or oversized is refused with its cause, and stores nothing', async () => {
    const before = await stored();
    const send = async (path: string, body, headers = {}) => {
      const response = await fetch(hub.address + path, { method: 'POST', body, headers, duplex: 'half' });
      return `${response.status} ${(await response.json()).message}`;
    };
    const large = 'x'.repeat(100_000);
    expect(await send('/entrance/signIn', large)).toBe('413 The body is over the limit of 64 KiB.');
    expect(await send('/entrance/signIn', new Blob([large]).stream())).toMatch(/^413/);
    expect(await send('/entrance/signIn', '{')).toBe('400 The body is not JSON in UTF-8.');
    expect(await send('/entrance/accept', '{"ticket":"a"}')).toBe('400 The passkey is missing.');
    expect(await send('/entrance/invitation', '{"ticket":"\\u0000.."}')).toMatch(
      /^401 This invitation is not whole/,
    );
    expect(await send('/entrance/constructor', '{}')).toMatch(/^404/);
    expect(await send('/console/api/roster', '{}', { authorization: 'Bearer ...' })).toMatch(/^401/);
    expect(await stored()).toEqual(before);
  });

  test('a flood of sign-ins is refused, stores nothing, and shuts out nobody else, even at its own address', async () => {
    const person = await add('Flooded', 'member');
    const { ticket } = await enter(hub, 'welcome');
    const statement = { purpose: 'sign-in', text: ticket };
    let written = 0;
    // The proxy adds the last address. The caller writes whatever stands before it.
    const from = (address: string, assertion) =>
      post(
        hub,
        '/entrance/signIn',
        { ticket, assertion },
        { 'x-forwarded-for': `198.51.100.${written++ % 250}, ${address}` },
      );
    const flood = async (assertion) => {
      const responses = await Promise.all(Array.from({ length: 50 }, () => from('192.0.2.1', assertion)));
      expect(
        Number(responses.find(({ status }) => status === 429).headers.get('retry-after')),
      ).toBeGreaterThan(0);
      return responses.map(({ status }) => status).sort();
    };
    const refusals = [...Array(30).fill(401), ...Array(20).fill(429)];
    const before = await stored();
    expect(await flood(newKey().sign(statement))).toEqual(refusals);
    expect(await flood({ ...newKey().sign(statement), passkey: person.key.passkey.id })).toEqual(refusals);
    expect(await stored()).toEqual(before);

    expect((await from('192.0.2.2', person.key.sign(statement))).status).toBe(200);
    const fresh = (await enter(hub, 'welcome')).ticket;
    const assertion = admin.key.sign({ ...statement, text: fresh });
    expect(
      (await post(hub, '/entrance/signIn', { ticket: fresh, assertion }, { 'x-forwarded-for': '192.0.2.1' }))
        .status,
    ).toBe(200);
  });
});
