import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { randomId, sha256 } from '../../main/base/digest.ts';
import { linkOfDigest } from '../../main/storage/chain/chain.ts';
import { Signer } from '../../main/storage/chain/signer.ts';
import { DAY } from '../../shared/limits.ts';
import { countersignStatement } from '../../shared/team/wire.ts';
import { TestClock } from '../support/clock.ts';
import { reins } from '../support/command.ts';
import { exported, resealed, saved, verifiedTwice } from './support/bundles.ts';
import { foundTeam, hubInProcess, query, signIn } from './support/hub.ts';
import { ballotOf, decisionOf, Sender } from './support/sender.ts';
import { signedEntry, someone } from './support/team-log.ts';

let hub, other, team, auditor, reviewer, former, laptop, server, approved, whole, selection;
const roster = () => hub.teamLog.team.head.seq;
const ballot = (person, device, approval, fields = {}) =>
  ballotOf(person, team.id, { device: device.id, approval, roster: roster(), ...fields });

beforeAll(async () => {
  hub = await hubInProcess();
  team = await foundTeam(hub);
  other = await hubInProcess({ database: hub.database, url: hub.url });
  auditor = await team.add('Auditor', 'auditor');
  [reviewer, former] = [await team.add('审核员', 'reviewer'), await team.add('Former', 'reviewer')];
  [laptop, server] = [new Sender(team.admin.id, 'Laptop'), new Sender(reviewer.id, '=Server')];

  const id = randomId().slice(16);
  laptop.act({ summary: 'read a' });
  const decision = decisionOf(ballot(reviewer, laptop, id), ballot(former, laptop, id));
  approved = laptop.act(
    { id, summary: 'run deploy', decision },
    '{"output":[{"kind":"warning","text":"deployed"}]}',
  );
  const secret = laptop.act({ summary: 'run login hunter2' });
  await laptop.sendTo(hub);
  const by = { reviewer: 'Admin', os_account: 'admin', channel: 'desktop' };
  laptop.append({
    type: 'audit.erased',
    summary: 'Erased.',
    by,
    after: { traces: [secret.id], records: [3] },
  });
  for (const summary of ['read b', 'read c', 'run deploy again']) {
    laptop.act({ summary });
    await laptop.sendTo(hub);
  }
  server.act({ summary: '<script>run deploy</script>' });
  await server.append('\0 not JSON').sendTo(other);
  await team.admin.append({ kind: 'removed', person: former.id });
  whole = await exported(auditor, other);
  selection = await exported(auditor, hub, { filter: { text: 'deploy' }, content: false });
});
afterAll(() => Promise.all([hub.close(), other.close()]));

test("G10: the team's bundle verifies offline, and says who approved", async () => {
  const { independent, ...found } = await verifiedTwice(whole);
  expect(found).toMatchObject({
    ok: true,
    complete: true,
    abridged: 1,
    teams: [{ id: team.id }],
    unproven: [],
  });
  expect(found.chains.map(({ name, owner }) => `${name} ${owner}`).sort()).toEqual([
    '=Server 审核员',
    'Laptop Admin',
    'The hub ',
  ]);
  expect(independent.slice(1)).toEqual([
    `team ${team.id}`,
    `${approved.id} approved by 审核员`,
    `${approved.id} approved by Former`,
  ]);
  expect(whole).not.toContain('hunter2');
  expect(whole).toContain('Auditor exported the trail as bundle.');

  const file = saved(whole);
  const [right, wrong] = await Promise.all(
    [team.id, sha256('')].map((id) => reins(['audit', 'verify', file, '--team', id])),
  );
  expect(right.stdout).toContain(`Team's id: ${team.id}`);
  expect(right.stdout).toContain(
    `Laptop  ${approved.id}  ok  run deploy: approved by 审核员, approved by Former (whose passkey has since been revoked)`,
  );
  expect(right.stdout).not.toContain('--team');
  expect([right.code, wrong.code]).toEqual([0, 1]);
});

test('a request that got one of its two approvals is not shown as if it had run', async () => {
  const [desk, id] = [new Sender(team.admin.id, 'Desk'), randomId().slice(16)];
  desk.act({ id, summary: 'run drop', status: 'denied', ballots: [ballot(reviewer, desk, id)] });
  await desk.sendTo(hub);
  const file = saved(await exported(auditor, hub, { filter: { device: desk.id } }));
  expect((await reins(['audit', 'verify', file])).stdout).toContain(
    `${id}  denied  run drop: approved by 审核员`,
  );
});

test('a selection holds only what matches, with the digests that lead to a signature', async () => {
  const { ok, complete, chains, independent } = await verifiedTwice(selection);
  expect([ok, complete, independent?.length]).toEqual([true, false, 4]);
  expect(chains.find(({ name }) => name === 'Laptop')).toMatchObject({ records: 2, complete: false });
  expect(selection).not.toMatch(/read [abc]|deployed/);
  const one = await verifiedTwice(await exported(auditor, hub, { filter: { device: server.id } }));
  expect(one.chains).toMatchObject([{ name: '=Server', records: 2, complete: true }, { name: 'The hub' }]);
});

describe('whoever has the key of the hub still cannot change a bundle', () => {
  const at = (lines, text: string) => lines.findIndex((line) => JSON.stringify(line).includes(text));
  const line = (lines, text: string) => lines[at(lines, text)];
  const headAfter = (lines, text: string) => lines.slice(at(lines, text)).find(({ head }) => head);
  const drop = (text: string) => (lines) => lines.splice(at(lines, text), 1);
  const edit = (text: string, field: string) => (lines) =>
    (line(lines, text)[field] = line(lines, text)[field].replace(text, 'x'));
  const rewriteLast = (lines) => {
    const last = line(lines, 'deploy again');
    const { head } = headAfter(lines, 'deploy again');
    last.record = last.record.replace('again', 'never');
    head.link = last.link = linkOfDigest(last.previous, last.seq, sha256(last.record));
    head.countersignature = hub.signer.sign(countersignStatement(laptop.id, head));
  };
  const addEntry = (by) => (lines) => {
    const change = { kind: 'person', person: someone(hub.url, 'Intruder', 'admin').listed };
    lines.splice(at(lines, '"chain":'), 0, { entry: signedEntry(hub.teamLog.team.head, by(), change) });
  };

  test('but sealing it again is no change', async () => {
    const { ok, independent } = await verifiedTwice(resealed(whole, hub.signer, () => {}));
    expect([ok, independent?.length]).toEqual([true, 4]);
  });

  test.each([
    ['a record is edited', edit('read b', 'record'), 'was edited'],
    ['its content is edited', edit('deployed', 'content'), 'was edited'],
    ['a stand-in is edited', edit('has been erased', 'record'), 'was edited'],
    ['a record is removed', drop('read b'), 'was removed'],
    ['the first record is removed', drop('read a'), 'was removed'],
    ['the last record is removed', drop('deploy again'), 'do not lead to the head'],
    [
      'records are swapped',
      (lines) => lines.splice(at(lines, 'read b'), 0, ...drop('read c')(lines)),
      'was removed',
    ],
    [
      'a record is hidden behind its digest',
      (lines) =>
        Object.assign(line(lines, 'read b'), { record_digest: sha256(line(lines, 'read b').record) }) &&
        delete line(lines, 'read b').record,
      'was removed',
    ],
    [
      'a record is passed off as abridged',
      (lines) =>
        Object.assign(line(lines, 'read b'), {
          record_digest: sha256(line(lines, 'read b').record),
          record: '{}',
        }),
      'was edited',
    ],
    ['the chain is rebuilt and countersigned', rewriteLast, 'The device did not sign'],
    [
      'a countersignature is wrong',
      (lines) => (headAfter(lines, 'read a').head.countersignature = 'a'.repeat(128)),
      'did not countersign',
    ],
    [
      'a head is removed',
      (lines) => lines.splice(lines.indexOf(headAfter(lines, 'read a')), 1),
      'No signature covers',
    ],
    [
      'a chain is given to another device',
      (lines) => (line(lines, '"name":"Laptop"').chain.key = server.key),
      'where it starts',
    ],
    [
      'a chain is called a selection',
      (lines) => (line(lines, '"name":"Laptop"').chain.complete = false),
      'claims to be complete',
    ],
    [
      "the hub's own chain is removed",
      (lines) => lines.splice(at(lines, '"name":"The hub"')),
      'own chain is missing',
    ],
    [
      'an entry of the log is edited',
      (lines) => (lines[1].entry.body = lines[1].entry.body.replace('auditor', 'admin')),
      'no admin signed',
    ],
    ['an entry of the log is removed', (lines) => lines.splice(1, 1), 'does not follow'],
    ['the log is cut before a ballot', (lines) => lines.splice(3, 2), 'has a ballot that nobody'],
    ['a reviewer adds to the log', addEntry(() => reviewer), 'no admin signed'],
  ])('%s', async (_, change, why) => {
    const { fault, independent } = await verifiedTwice(resealed(whole, hub.signer, change));
    expect([fault?.message, independent]).toEqual([expect.stringContaining(why), undefined]);
  });

  test('nor can a selection lose the way to a signature, or anyone else seal a bundle, or a byte change', async () => {
    const changed = [
      resealed(selection, hub.signer, (lines) => lines.splice(at(lines, approved.id) + 1, 2)),
      resealed(whole, new Signer(randomBytes(32)), () => {}),
      whole.replace('"name":"Laptop"', '"name":"Lapdog"'),
      whole.slice(0, whole.lastIndexOf('\n', whole.length - 2) + 1),
    ];
    for (const bundle of changed)
      expect(await verifiedTwice(bundle)).toMatchObject({ ok: false, independent: undefined });
  });
});

test.each([
  ['for another request', (device) => ballot(reviewer, device, 'another')],
  ['for another device', (_, id) => ballot(reviewer, laptop, id)],
  [
    'with another outcome',
    (device, id) => ({ ...ballot(reviewer, device, id, { outcome: 'denied' }), outcome: 'approved' }),
  ],
  ['by someone who had been removed', (device, id) => ballot(former, device, id)],
  ['by someone who was not on the roster yet', (device, id) => ballot(reviewer, device, id, { roster: 2 })],
  [
    'by a stranger under a name on the roster',
    (device, id) => ballot({ ...reviewer, key: former.key }, device, id),
  ],
])('G10: a ballot %s proves nothing', async (_, make) => {
  const [device, id] = [new Sender(reviewer.id), randomId().slice(16)];
  device.act({ id, decision: decisionOf(make(device, id)) });
  await device.sendTo(hub);
  expect((await auditor.api('trace', { id })).unproven).toBe(true);
  const bundle = await exported(auditor, hub, { filter: { device: device.id } });
  expect(await verifiedTwice(bundle)).toMatchObject({
    ok: true,
    ballots: [],
    unproven: [{ device: device.id, seq: 1 }],
  });
  const unmarked = resealed(bundle, hub.signer, (lines) => lines.forEach((line) => delete line.unproven));
  expect(await verifiedTwice(unmarked)).toMatchObject({
    fault: { message: expect.stringContaining('ballot') },
    independent: undefined,
  });
});

test('the readable formats say whose each trace is, and text stays text', async () => {
  const filter = { text: 'deploy' };
  const lines = (await exported(auditor, other, { format: 'jsonl', filter })).trim().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([
    {
      id: approved.id,
      machine: 'Laptop',
      device: laptop.id,
      person: 'Admin',
      content: { output: [{ text: 'deployed' }] },
    },
    { summary: 'run deploy again' },
    { machine: '=Server', person: '审核员' },
  ]);
  expect(await exported(auditor, hub, { format: 'csv', filter })).toContain(`'=Server,${server.id},审核员`);
  const report = await exported(auditor, hub, { format: 'html', filter: { device: server.id } });
  expect(report).toMatch(/&lt;script&gt;.*=Server \(审核员\).*Record 2 is not one/s);
});

test('a link works once, and not for someone who may no longer export', async () => {
  const leaver = await team.add('Leaver', 'auditor');
  const linkOf = async (person) => {
    await person.api('startExport', { format: 'csv', filter: {}, content: false });
    return hub.address + (await person.api('exportJob')).downloadUrl;
  };
  const [link, theirs] = [await linkOf(auditor), await linkOf(leaver)];
  await team.admin.append({ kind: 'person', person: { ...leaver.listed, role: 'member' } });
  const statusOf = (url: string) =>
    fetch(url).then((response) => response.text().then(() => response.status));
  expect([await statusOf(link), await statusOf(link), await statusOf(theirs)]).toEqual([200, 404, 404]);
});

test.each([
  ["update trail_records set record = 'changed' where seq = 2 and chain = $1", 'Record 2 was edited'],
  ['delete from trail_records where seq = 2 and chain = $1', 'Record 2 of Laptop is missing'],
  [
    'update trail_chains c set (after_seq, after_link) = (select seq, link from trail_records where chain = c.id and seq = 1) where id = $1',
    'where it starts',
  ],
])('the hub signs nothing that was changed in its database: %s', async (change, why) => {
  const device = new Sender(reviewer.id);
  for (let n = 0; n < 3; n++) device.act();
  await device.sendTo(hub);
  const [{ id }] = await query(hub.database, 'select id from trail_chains where device = $1', [device.id]);
  await query(hub.database, change, [id]);
  await expect(exported(auditor, hub, { filter: { device: device.id } })).rejects.toThrow();
  await expect
    .poll(() => auditor.api('exportJob'))
    .toMatchObject({ state: 'failed', error: expect.stringContaining(why) });
});

test('retention drops whole months of arrival, whatever a clock says, and the rest still verifies', async () => {
  const clock = new TestClock();
  const keeping = await hubInProcess({ clock });
  const { admin } = await foundTeam(keeping);
  const [busy, quiet] = [new Sender(admin.id, 'Busy'), new Sender(admin.id, 'Quiet')];
  busy.act({ summary: 'old', started_at: '2099-01-01T00:00:00.000Z', session_id: 'old', agent: 'old' });
  quiet.act({ summary: 'old' });
  await Promise.all([busy.sendTo(keeping), quiet.sendTo(keeping)]);
  clock.jump(400 * DAY);
  busy.act({ summary: 'new', started_at: '1969-01-01T00:00:00.000Z' });
  await busy.sendTo(keeping);
  const reader = await signIn(keeping, admin);
  const summaries = async () => (await reader.api('traces')).traces.map(({ summary }) => summary);
  expect(await summaries()).toEqual(['new', 'old', 'old']);

  const pruning = [1, 2].map(() =>
    hubInProcess({ database: keeping.database, url: keeping.url, clock, retentionDays: 90 }),
  );
  await Promise.all(pruning.map(async (each) => (await each).close()));
  expect(await summaries()).toEqual(['new']);
  expect([(await reader.api('traceFacets')).agent, (await reader.api('findSessions')).sessions]).toEqual([
    ['agent'],
    [],
  ]);
  await quiet.greet(keeping);
  quiet.act({ summary: 'newer' });
  await quiet.sendTo(keeping, 0);
  const bundle = await exported(reader, keeping);
  const { ok, chains, independent } = await verifiedTwice(bundle);
  expect([ok, independent?.length, await keeping.trail.alertsOf()]).toEqual([true, 2, []]);
  expect(chains.filter(({ name }) => name !== 'The hub')).toMatchObject(
    Array(2).fill({ after: 1, pruned: true, records: 1 }),
  );
  expect(bundle.match(/hub\.pruned/g)).toHaveLength(1);
  await keeping.close();
});
